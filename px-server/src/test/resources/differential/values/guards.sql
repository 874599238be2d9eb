-- default route: engine
-- One row in each column would make an unguarded expression fail.
CREATE TABLE t (id int, small smallint, n int, big bigint, divisor int, kind text, content text);
INSERT INTO t
SELECT g, CASE WHEN g = 700 THEN -32768 ELSE g % 100 END, CASE WHEN g = 1400 THEN 2147483647 ELSE g END,
       CASE WHEN g = 2100 THEN -9223372036854775807 - 1 ELSE g END, CASE WHEN g = 1234 THEN 0 ELSE 1 + g % 9 END,
       CASE WHEN g % 250 = 0 THEN 'note' ELSE 'number' END, CASE WHEN g % 250 = 0 THEN 'n/a' ELSE (g % 40)::text END
FROM generate_series(1, 2500) g;
ANALYZE t;

-- error: 22003
SELECT sum(n + 1) FROM t;
-- error: 22003
SELECT min(-small) FROM t;
-- error: 22003
SELECT min(big / -1) FROM t;
-- error: 22003
SELECT min(big::int) FROM t;
-- error: 22012
SELECT sum(n % divisor) FROM t;
-- error: 22P02
SELECT sum(content::int) FROM t;

SELECT min(big % -1), sum(small + 1), sum(n::bigint * 2) FROM t;
SELECT sum(n + 1) FROM t WHERE id <> 1400;
SELECT count(*) FROM t WHERE divisor <> 0 AND id / divisor > 100;
SELECT count(*) FROM t WHERE divisor = 0 OR id / divisor > 100;
SELECT sum(id / nullif(divisor, 0)), sum(coalesce(id, n * n)), sum(CASE WHEN n < 40000 THEN n * n END) FROM t;
SELECT sum(id / divisor) FILTER (WHERE divisor > 0) FROM t;

-- The entry that cannot be cast is in the dictionary, but in no row that gets there.
SELECT sum(content::int) FROM t WHERE kind = 'number';
SELECT sum(CASE kind WHEN 'number' THEN content::int ELSE -1 END) FROM t;
SELECT CASE WHEN kind = 'number' THEN (content::int + 1)::text END, count(*) FROM t GROUP BY 1;

-- Spellings that the engine leaves to PostgreSQL, among those that it reads itself.
SELECT id, (CASE WHEN id % 100 = 0 THEN '+1e2' ELSE id::text END)::numeric FROM t;
