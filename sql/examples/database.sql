-- PX for everybody who connects to one database.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;

ALTER DATABASE :"DBNAME" SET polar_enable_px = on;
SHOW polar_enable_px;
\connect
SHOW polar_enable_px;
EXPLAIN (COSTS OFF) SELECT * FROM t1;

ALTER DATABASE :"DBNAME" RESET polar_enable_px;
\connect
EXPLAIN (COSTS OFF) SELECT * FROM t1;
DROP TABLE t1;
