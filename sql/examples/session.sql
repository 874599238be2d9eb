-- PX for one session, or for one transaction.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;

SET polar_enable_px = 1;
SHOW polar_enable_px;
EXPLAIN (COSTS OFF) SELECT * FROM t1;
SELECT count(*), sum(id) FROM t1;

BEGIN;
SET LOCAL polar_px_dop_per_node = 1;
EXPLAIN (COSTS OFF) SELECT * FROM t1;
COMMIT;
SHOW polar_px_dop_per_node;

-- A mistake changes nothing.
SET polar_px_dop_per_node = 1000;
SET polar_enable_xp = on;

RESET polar_enable_px;
EXPLAIN (COSTS OFF) SELECT * FROM t1;
DROP TABLE t1;
