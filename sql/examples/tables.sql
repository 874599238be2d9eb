-- PX table by table.
CREATE TABLE facts (id int) WITH (px_workers = 8, fillfactor = 90);
CREATE TABLE orders (id int);
SET polar_enable_px = on;
SET polar_px_optimizer_trace_fallback = on;

-- Forbid it for one table, whatever the hint.
ALTER TABLE orders SET (px_workers = -1);
/*+ PX() */ EXPLAIN (COSTS OFF) SELECT * FROM orders;
ALTER TABLE orders RESET (px_workers);
EXPLAIN (COSTS OFF) SELECT * FROM orders;

-- Or allow it only for chosen tables.
SET polar_px_enable_check_workers = on;
EXPLAIN (COSTS OFF) SELECT * FROM facts;
SELECT count(*) FROM facts JOIN orders USING (id);
DROP TABLE facts, orders;
