-- A query holds polar_px_dop_per_node workers on each node, and a node has only so many.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;

SET polar_px_max_workers_number = 4;
/*+ PX(4) */ SELECT count(*) FROM t1;
/*+ PX(5) */ SELECT count(*) FROM t1;
\echo :LAST_ERROR_SQLSTATE
DROP TABLE t1;
