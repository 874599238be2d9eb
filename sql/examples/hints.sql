-- PX for one statement.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;
CREATE EXTENSION pg_hint_plan;

/*+ PX(6) */ EXPLAIN (COSTS OFF) SELECT * FROM t1;
EXPLAIN (COSTS OFF) /*+ PX() Set(polar_px_nodes node3) */ SELECT * FROM t1;

SET polar_enable_px = on;
/*+ NoPX() */ EXPLAIN (COSTS OFF) SELECT * FROM t1;

-- A bad hint is reported, and the statement runs.
/*+ Fast(t1) */ SELECT count(*) FROM t1;

SET pg_hint_plan.enable_hint = off;
/*+ NoPX() */ EXPLAIN (COSTS OFF) SELECT * FROM t1;
DROP TABLE t1;
