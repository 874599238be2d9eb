-- Where the order of rows is settled, floats add up to PostgreSQL's last digit, and of equal
-- extremes the last one shows. The table fits one granule, so one thread reads it in order.
CREATE TABLE t AS
SELECT g AS id, nullif(g % 11, 2) / 10::float8 AS f, (g % 4 / 10.0)::float4 AS r, round(g % 2, g % 3) AS n,
       CASE WHEN g % 2 = 0 THEN interval '1 month' ELSE interval '30 days' END AS span,
       CASE WHEN g % 2 = 0 THEN '-0' ELSE 0::float8 END AS zero
FROM generate_series(1, 60) AS g;
ANALYZE t;

-- default route: engine
SELECT id, sum(f) OVER (ORDER BY id), sum(r) OVER (ORDER BY id), avg(r) OVER (ORDER BY id ROWS 20 PRECEDING),
       sum(f) OVER (PARTITION BY id % 3 ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
       sum(f) FILTER (WHERE id > 9) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 9 FOLLOWING EXCLUDE CURRENT ROW)
FROM t;
SELECT id, stddev(f) OVER w, var_pop(r) OVER w, corr(f, r) OVER w, max(n) OVER w, min(span) OVER w, max(zero) OVER w
FROM t WINDOW w AS (ORDER BY id ROWS 2 PRECEDING);
-- route: px
SELECT stddev(f), max(n), min(n), max(span), min(zero) FROM t;
