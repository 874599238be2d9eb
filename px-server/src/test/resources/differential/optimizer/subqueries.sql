-- Every way that a subquery becomes a join, on data with NULLs, duplicates and missing partners.
CREATE TABLE t (id int PRIMARY KEY, k int, g int NOT NULL, v int, n numeric, s text);
CREATE TABLE u (id int PRIMARY KEY, k bigint, g int NOT NULL, v int, n numeric, s text);
CREATE TABLE nothing (k int);
INSERT INTO t SELECT i, nullif(i % 23, 0), i % 7, nullif(i * 7 % 11, 3), round((i % 4)::numeric, i % 3), 'w' || i % 13
FROM generate_series(1, 300) i;
INSERT INTO u SELECT i, nullif(i % 17, 5), i % 5, nullif(i * 3 % 19, 4), i % 3, 'W' || i % 9 FROM generate_series(1, 200) i;
ANALYZE;

-- Semi, anti and mark joins
SELECT id FROM t WHERE EXISTS (SELECT FROM u WHERE u.k = t.k AND u.v > t.v + 8);
SELECT id FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.k = t.k AND u.v <> t.v AND t.g > 2);
SELECT id, EXISTS (SELECT FROM u WHERE u.k = t.k) FROM t WHERE g = 1 OR k IN (SELECT v FROM u WHERE g = t.g);
SELECT id, EXISTS (SELECT FROM nothing), EXISTS (SELECT FROM u), EXISTS (SELECT max(k) FROM u WHERE u.k = t.k) FROM t;
SELECT id FROM t WHERE EXISTS (SELECT FROM u WHERE u.k = t.k GROUP BY g HAVING count(*) > 2);
SELECT id FROM t WHERE EXISTS (SELECT FROM u WHERE u.k = t.k OFFSET 11);
SELECT t.id, u.v FROM t LEFT JOIN u ON u.k = t.k WHERE u.k IS NULL;

-- Three-valued IN, ANY and ALL
SELECT id, k IN (SELECT k FROM u), k NOT IN (SELECT k FROM u WHERE k > 0), k IN (SELECT k FROM nothing) FROM t;
SELECT id, k IN (SELECT k FROM u WHERE u.id BETWEEN t.g AND t.g + 3) FROM t;
SELECT id FROM t WHERE k NOT IN (SELECT k FROM u WHERE u.v = t.v);
SELECT id, (k, v) IN (SELECT k, v FROM u WHERE id < 30) FROM t;
SELECT id FROM t WHERE (k, v) NOT IN (SELECT k, v FROM u WHERE id < 30);
SELECT id, k > ALL (SELECT k FROM u), k > ALL (SELECT k FROM u WHERE k < 9), k < ANY (SELECT k FROM nothing),
       v = ALL (SELECT 4 FROM u), v <> ANY (SELECT v FROM u WHERE id IN (1, 14)), s >= ALL (SELECT s FROM u) FROM t;
SELECT id, v >= ALL (SELECT v FROM u WHERE u.k = t.k AND u.g = t.g) FROM t;
SELECT id, 3 IN (SELECT k FROM u), NULL::int IN (SELECT k FROM u), (SELECT max(k) FROM u) IN (SELECT k FROM t) FROM t WHERE id < 4;

-- Scalar subqueries, and aggregates over no rows
SELECT id, (SELECT count(*) FROM u WHERE u.k = t.k), (SELECT avg(v) + 1 FROM u WHERE u.k = t.k + 1 AND t.g > 1),
       (SELECT coalesce(max(v), -1) + t.g FROM u WHERE u.k = t.k), (SELECT regr_count(v, g) FROM u WHERE u.k = t.k) FROM t;
SELECT id FROM t WHERE (SELECT count(v) FROM u WHERE u.k = t.k) = 0;
SELECT id, (SELECT count(*) FROM u WHERE u.k = t.k HAVING count(*) <> 11), (SELECT 'found' FROM u WHERE u.id = t.id * 2),
       (SELECT t.v FROM u WHERE u.id = t.id * 3), (SELECT t.g + 1) FROM t;
SELECT id, (SELECT s FROM u WHERE u.k = t.k ORDER BY v DESC NULLS LAST, id LIMIT 1 OFFSET 1) FROM t;
SELECT id, ARRAY(SELECT id FROM u WHERE u.k = t.k ORDER BY v, id) FROM t WHERE id < 40;
SELECT id, CASE WHEN k > 16 THEN (SELECT v FROM u WHERE u.k = t.k) END FROM t;
SELECT (SELECT v FROM u) FROM nothing;
-- error: 21000
SELECT id, (SELECT v FROM u WHERE u.k = t.k) FROM t;

-- Correlation that is not an equality, or lies deep
SELECT id, (SELECT count(*) FROM u WHERE u.k < t.k), (SELECT sum(u.v * t.v) FROM u WHERE u.k = t.k OR u.k IS NULL) FROM t;
SELECT id, (SELECT min(t.n::text || u.s) FROM u WHERE u.n <= t.n) FROM t;
SELECT id, (SELECT id FROM u WHERE u.v > t.v ORDER BY v, id LIMIT 1) FROM t;
SELECT id FROM t WHERE EXISTS (SELECT FROM u WHERE u.g = t.g AND u.v IN (SELECT w.v FROM t w WHERE w.k = t.k AND w.id > u.id));
SELECT id, (SELECT max((SELECT count(*) FROM t w WHERE w.v < u.v AND w.k = t.k)) FROM u WHERE u.g = t.g AND u.id < 20) FROM t WHERE id < 50;
SELECT id, (SELECT count(*) FROM (SELECT v FROM u WHERE k = t.k UNION SELECT v FROM t w WHERE w.id < t.g UNION SELECT t.v) x) FROM t;
SELECT id, (SELECT count(*) FROM (SELECT * FROM u WHERE k = t.k) a FULL JOIN (SELECT * FROM u WHERE v = t.v) b USING (id)) FROM t;
SELECT id, (SELECT count(b.id) FROM u a LEFT JOIN u b ON b.id = a.id + t.g AND b.v = t.v WHERE a.g = 1) FROM t;
SELECT id, (SELECT max(x) FROM (VALUES (t.k), (t.v), ((SELECT min(id) FROM u))) r (x)) FROM t;
SELECT g, (SELECT count(*) FROM u WHERE u.v > t.g) FROM t GROUP BY g HAVING sum(v) > (SELECT sum(v) / 2 FROM u WHERE u.g = t.g);

-- LATERAL
SELECT t.id, x.id FROM t, LATERAL (SELECT id FROM u WHERE u.k = t.k ORDER BY v, id LIMIT 2) x WHERE t.g = 1;
SELECT t.id, x.* FROM t LEFT JOIN LATERAL (SELECT u.id, t.g + 1 AS next, 'here' AS mark FROM u WHERE u.k = t.k) x ON x.id < t.id / 9;
SELECT t.id, x.* FROM t LEFT JOIN LATERAL (SELECT count(*) AS n FROM u WHERE u.k = t.k) x ON x.n < 12;
SELECT t.id, x.* FROM t, LATERAL (SELECT id, rank() OVER (ORDER BY v) AS r FROM u WHERE u.k >= t.k + 12) x WHERE x.r = 2;
SELECT t.id, x.* FROM t, u, LATERAL (SELECT g, count(*) FROM t w WHERE w.v < u.v AND w.k = t.k GROUP BY g) x WHERE u.id = t.id + 180;
SELECT t.id, x.* FROM t LEFT JOIN LATERAL (SELECT i, t.k FROM generate_series(1, t.g) i WHERE i % 3 = 0) x ON true;

-- Subqueries in the conditions of outer joins
SELECT t.id, u.id FROM t LEFT JOIN u ON u.id = (SELECT min(id) FROM u w WHERE w.k = t.k) AND u.v IN (SELECT k FROM t);
SELECT t.id, u.id FROM t LEFT JOIN u ON u.k = t.k AND EXISTS (SELECT FROM t w WHERE w.id = t.id + u.id AND w.g = 0) WHERE t.id < 60;

-- The order of a subquery shows through
-- order: fixed
SELECT id, (SELECT count(*) FROM u WHERE u.k = x.k) FROM (SELECT id, k FROM t ORDER BY v, id DESC) x;
-- order: fixed
(SELECT id FROM t ORDER BY v, id LIMIT 5) UNION ALL SELECT count(*) FROM u UNION ALL (SELECT id FROM u ORDER BY id DESC LIMIT 3);

-- Outer floats that print alike are still told apart, and so are the two zeros
SET extra_float_digits = -14;
SELECT id, (SELECT count(*) FROM u WHERE u.id < q.f) FROM t, LATERAL (SELECT t.id::float8 / 3 + 10 AS f OFFSET 0) q WHERE id < 30;
SELECT id, (SELECT min(q.zero::text || s) FROM u WHERE u.id > q.zero) FROM (SELECT id, (id - 3)::float8 * 0 AS zero FROM t WHERE id < 6) q;
RESET extra_float_digits;
