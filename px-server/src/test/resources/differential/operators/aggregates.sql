-- Grouping by each form of key, and sums that outgrow 64 bits or change scale on the way.
CREATE TABLE t AS
SELECT g AS id, nullif(g % 9, 4) AS small, hashint8(g % 3000)::bigint * 4000000000 AS far,
       9000000000000000000 - g AS big, CASE WHEN g % 11 > 0 THEN 'word ' || g % 1500 END COLLATE "C" AS word,
       CASE WHEN g < 4000 THEN (g % 50)::numeric WHEN g < 7000 THEN round(g / 7.0, g % 9)
            ELSE 90000000000000000 + g % 3 END AS loose,
       (g % 100 - 50) / 4::float8 AS f, (g % 30) * interval '1 day 5 minutes' AS span, g % 3 = 0 AS flag
FROM generate_series(1, 9000) AS g;
ANALYZE t;

-- default route: engine
SELECT count(*), count(small), sum(small), sum(big), avg(big), sum(loose), sum(f), sum(span), min(word), max(word) FROM t;
SELECT count(*), sum(id), sum(loose), min(word), bool_or(flag), sum(span) FROM t WHERE id < 0;
SELECT small, count(*), sum(big), sum(loose), avg(loose), min(f), max(span), bool_and(flag) FROM t GROUP BY 1;
SELECT id / 3, sum(loose), sum(small), max(word) FROM t GROUP BY 1;
SELECT far, count(*), sum(loose) FROM t GROUP BY 1;
SELECT word, flag, small, count(*) FROM t GROUP BY 1, 2, 3;
SELECT f, span, count(*) FROM t GROUP BY 1, 2;
SELECT count(*), sum(c) FROM (SELECT count(*) AS c FROM t GROUP BY loose) s;
SELECT small, count(*) FILTER (WHERE flag), sum(loose) FILTER (WHERE id < 9), min(word) FILTER (WHERE small > 2) FROM t GROUP BY 1;
SELECT small, count(DISTINCT word), sum(DISTINCT id % 70), count(DISTINCT far) FILTER (WHERE flag), sum(id) FROM t GROUP BY 1;
SELECT small, string_agg(word, nullif(small::text, '3') ORDER BY id DESC) FILTER (WHERE id < 90) FROM t GROUP BY 1;
SELECT small, percentile_cont(0.37) WITHIN GROUP (ORDER BY f), percentile_disc(0.5) WITHIN GROUP (ORDER BY word DESC),
       percentile_disc(0) WITHIN GROUP (ORDER BY id)
FROM t GROUP BY 1;
SELECT small, percentile_cont(ARRAY[0.9, 0, 0.37, 1, 0.37]) WITHIN GROUP (ORDER BY f * id / 7),
       percentile_disc('{0.5,1e-7}'::float8[]) WITHIN GROUP (ORDER BY word DESC), percentile_disc(ARRAY[0.3]) WITHIN GROUP (ORDER BY span),
       percentile_cont(ARRAY[0.5, 0.6]) WITHIN GROUP (ORDER BY id DESC) FILTER (WHERE small > 5)
FROM t GROUP BY 1;
SELECT percentile_cont(ARRAY[0.5, NULL]) WITHIN GROUP (ORDER BY f), percentile_cont('{{0.1},{0.2}}'::float8[]) WITHIN GROUP (ORDER BY f),
       percentile_disc('[0:1]={0.1,0.2}'::float8[]) WITHIN GROUP (ORDER BY id), percentile_cont('{}'::float8[]) WITHIN GROUP (ORDER BY f),
       percentile_cont(ARRAY[0.1, 0.2]) WITHIN GROUP (ORDER BY span), percentile_cont(NULL::float8) WITHIN GROUP (ORDER BY f)
FROM t WHERE id < 300;
-- error: 22003
SELECT percentile_cont(ARRAY[0.5, 1.5]) WITHIN GROUP (ORDER BY f) FROM t WHERE id < 300;
SELECT small, mode() WITHIN GROUP (ORDER BY word), mode() WITHIN GROUP (ORDER BY id % 50 DESC), mode() WITHIN GROUP (ORDER BY flag),
       mode() WITHIN GROUP (ORDER BY id * id % 13) FILTER (WHERE small > 5)
FROM t GROUP BY 1;
-- tolerance: 1e-9
SELECT small, var_pop(f), stddev(f), corr(f * id, id), covar_samp(f * id, id), regr_slope(id, f * id), regr_r2(small, id),
       regr_intercept(f * id, id), regr_sxx(f, id), stddev_samp(f) FILTER (WHERE id = 9), corr(small, id)
FROM t GROUP BY 1 ORDER BY 1;
SELECT var_samp(CASE WHEN id = 5 THEN 'Infinity' ELSE f END), corr(f, id) FILTER (WHERE id < 0) FROM t;
SELECT avg(f * 0), sum(f * 0) FROM t WHERE f < 0;
-- Statistics in two stages: a group with no pair, one row, a constant, and each value that is not finite.
-- tolerance: 1e-9
SELECT id % 7, corr(y, x), covar_pop(y, x), regr_avgx(y, x), regr_avgy(y, x), regr_syy(y, x), regr_slope(y, x), var_samp(y), count(*)
FROM (SELECT id, CASE id % 7 WHEN 0 THEN NULL WHEN 1 THEN 2 WHEN 2 THEN nullif(id = 2, false)::int ELSE f + id / 9 END::float8 AS x,
             CASE id WHEN 3 THEN 'NaN' WHEN 4 THEN 'Infinity' WHEN 8993 THEN '-Infinity' ELSE id * f END::float4 AS y FROM t) v
GROUP BY 1 ORDER BY 1;
-- tolerance: 1e-9
SELECT flag, small, stddev(f), corr(f * id, id) FILTER (WHERE id > 50), sum(id) FROM t GROUP BY CUBE (1, 2) ORDER BY 1, 2, 5;
-- A constant stays one, however its rows are divided.
SELECT id % 2250, stddev(x), corr(id, x) FROM (SELECT id, id % 2250 / 100::float8 AS x FROM t) v GROUP BY 1;
-- tolerance: 1e-9
SELECT stddev(f * 1e100) FROM t;
-- Quotients and their sums on either side of 64 and of 128 bits.
SELECT id, big / 7.0, -loose / (id % 13 + 0.5), 1 / (loose + 3), (id - 4000) / 0.000000000000007, loose / 99999999999999999.9 FROM t WHERE id % 17 = 0;
SELECT small, sum(big / 7.0), sum((id - 4500) / (id % 13 + 0.5)), avg(loose / id), sum(1 / (loose + 3)), sum(-big / 0.000000000000007),
       sum(big::numeric * big * sign(f)::numeric), sum(round(loose * 1e15, id % 30)), sum(CASE WHEN id = 9 THEN 'NaN' ELSE id / 3.0 END)
FROM t GROUP BY 1;
-- route: any
-- error: 22003
SELECT var_pop(f * 1e300) FROM t;
