-- PX for the whole cluster, open sessions included. A reload takes a moment to reach them.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;

ALTER SYSTEM SET polar_enable_px = on;
SELECT pg_reload_conf(), pg_sleep(1);
SHOW polar_enable_px;
EXPLAIN (COSTS OFF) SELECT * FROM t1;

ALTER SYSTEM RESET polar_enable_px;
SELECT pg_reload_conf(), pg_sleep(1);
EXPLAIN (COSTS OFF) SELECT * FROM t1;
DROP TABLE t1;
