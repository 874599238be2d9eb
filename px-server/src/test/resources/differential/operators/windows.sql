-- Sorting, and window functions over every kind of frame.
CREATE TABLE t AS
SELECT g AS id, nullif(g % 7, 3) AS p, nullif(hashint4(g) % 40, 0) AS v, ((g % 97) / 8.0)::numeric(8, 3) AS n,
       date '2024-01-01' + g % 50 AS day, (repeat('ab', g % 9) || g % 23) COLLATE "C" AS raw,
       (ARRAY['apple', 'Banana', 'éclair', 'Zoo', NULL])[1 + g % 5] AS word
FROM generate_series(1, 3000) AS g;
ANALYZE t;

-- default route: engine
SELECT raw, v, id FROM t ORDER BY raw DESC, v NULLS FIRST, id;
SELECT word, n, id FROM t ORDER BY word, n DESC, id LIMIT 40 OFFSET 1190;
SELECT v, word, id FROM t ORDER BY v DESC NULLS LAST, word DESC, id LIMIT 7;
SELECT id FROM t ORDER BY id LIMIT 0;
SELECT id, row_number() OVER w, ntile(7) OVER w, lag(raw) OVER w, lead(n, 2, -1.5) OVER w, lag(v, v) OVER w
FROM t WINDOW w AS (PARTITION BY p ORDER BY v, id);
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(n) OVER w, count(v) OVER w
FROM t WINDOW w AS (PARTITION BY word ORDER BY v DESC);
SELECT id, sum(v) OVER (), avg(n) OVER (PARTITION BY p), max(raw) OVER (PARTITION BY day), count(*) FILTER (WHERE v > 0) OVER (ORDER BY id) FROM t;
SELECT id, sum(n) OVER w, min(v) OVER w, first_value(v) OVER w, last_value(raw) OVER w, nth_value(id, 3) OVER w
FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 70 PRECEDING AND 2 PRECEDING);
SELECT id, sum(id) OVER (PARTITION BY p ORDER BY v GROUPS BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE TIES),
       count(*) OVER (ORDER BY v GROUPS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
       sum(id) OVER (ORDER BY v RANGE BETWEEN CURRENT ROW AND 3 FOLLOWING EXCLUDE GROUP),
       sum(id) OVER (ORDER BY v DESC RANGE BETWEEN 5 PRECEDING AND 1 PRECEDING EXCLUDE CURRENT ROW),
       sum(n) OVER (PARTITION BY p ORDER BY day RANGE interval '3 days' PRECEDING)
FROM t;
SELECT id, string_agg(raw, ',') OVER (PARTITION BY p ORDER BY id ROWS 2 PRECEDING) FROM t;
SELECT id, s.* FROM t LEFT JOIN LATERAL generate_series(v, 0, -9) WITH ORDINALITY s ON true WHERE id < 200;
-- route: px
SELECT id, array_agg(v) OVER w, min(word) OVER w FROM t WHERE id < 300 WINDOW w AS (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING);
-- Of equal values that print differently, the later one wins.
SELECT id, min(round(v % 3, id % 4)) OVER w, max(round(v % 3, id % 4)) FILTER (WHERE p > 1) OVER w, max(v * 0::float8) OVER w
FROM t WHERE id < 400 WINDOW w AS (ORDER BY id ROWS BETWEEN 30 PRECEDING AND 2 PRECEDING);
SELECT min(n) OVER () FROM t WHERE id < 0;
