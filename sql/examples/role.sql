-- PX for one role, with more segments in one database.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;

ALTER ROLE CURRENT_USER SET polar_enable_px = on;
ALTER ROLE CURRENT_USER SET polar_px_dop_per_node = 2;
ALTER ROLE CURRENT_USER IN DATABASE :"DBNAME" SET polar_px_dop_per_node = 4;
\connect
SHOW polar_px_dop_per_node;
EXPLAIN (COSTS OFF) SELECT * FROM t1;

ALTER ROLE CURRENT_USER IN DATABASE :"DBNAME" RESET polar_px_dop_per_node;
\connect
EXPLAIN (COSTS OFF) SELECT * FROM t1;

ALTER ROLE CURRENT_USER RESET polar_enable_px;
ALTER ROLE CURRENT_USER RESET polar_px_dop_per_node;
DROP TABLE t1;
