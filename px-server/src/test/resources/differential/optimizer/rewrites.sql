-- Each rewrite where it would change the answer if its guard were looser.
CREATE TABLE t (id int PRIMARY KEY, k int, g int NOT NULL, v int, n numeric, s text, code int UNIQUE);
CREATE TABLE u (id int PRIMARY KEY, k bigint, g int NOT NULL, v int);
CREATE TABLE p (k int, j int) PARTITION BY RANGE (k);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (MINVALUE) TO (10);
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20) PARTITION BY LIST (j);
CREATE TABLE p2a PARTITION OF p2 FOR VALUES IN (0, NULL);
CREATE TABLE p2b PARTITION OF p2 DEFAULT;
CREATE TABLE p3 PARTITION OF p FOR VALUES FROM (25) TO (30);
CREATE TABLE p4 PARTITION OF p DEFAULT;
CREATE TABLE parent (id int PRIMARY KEY, v int NOT NULL);
CREATE TABLE heir () INHERITS (parent);
INSERT INTO t SELECT i, nullif(i % 23, 0), i % 7, nullif(i * 7 % 11, 3), round((i % 4)::numeric, i % 3),
       CASE WHEN i % 7 = 1 THEN i::text ELSE 'w' || i % 13 END, CASE WHEN i % 3 = 0 THEN i END FROM generate_series(1, 300) i;
INSERT INTO u SELECT i, nullif(i % 17, 5), i % 5, nullif(i * 3 % 19, 4) FROM generate_series(1, 200) i;
INSERT INTO p SELECT nullif(i % 35, 33), nullif(i % 3, 2) FROM generate_series(1, 210) i;
INSERT INTO parent VALUES (1, 1), (2, 2);
INSERT INTO heir VALUES (1, 5);
ANALYZE;

-- Guards
SELECT id FROM t WHERE v <> 0 AND 100 / v > 20;
SELECT * FROM (SELECT id, s::int AS number FROM t WHERE g = 1) x WHERE number > 100;
SELECT x.id, x.q FROM (SELECT id, g, 100 / g AS q FROM t) x JOIN u ON u.id = x.id AND u.g + x.g > u.g;
SELECT id, CASE WHEN g <> 0 THEN q + q END FROM (SELECT id, g, 100 / g AS q FROM t) x;
WITH numbers AS MATERIALIZED (SELECT s FROM t JOIN u ON u.id = 1 AND u.g = t.g) SELECT * FROM numbers WHERE s::int > 100;
WITH c AS (SELECT g, s FROM t) SELECT (SELECT count(*) FROM c WHERE g = 1 AND s::int > 9), (SELECT count(*) FROM c WHERE g = 2);
SELECT id, CASE WHEN g > 0 THEN gcd(100 / g, id) END FROM t WHERE g <> 1 OR to_hex(s::int) > '1';

-- Outer joins
SELECT t.id, u.id FROM t LEFT JOIN u ON u.k = t.k AND t.g = 1 WHERE coalesce(u.v, 0) < 2;
SELECT t.id, u.id FROM t FULL JOIN u ON u.id = t.id * 2 WHERE u.g = 1 OR t.g = 1;
SELECT t.id, u.id FROM t FULL JOIN u ON u.id = t.id * 2 WHERE u.g = 1;
SELECT t.id, x.* FROM t LEFT JOIN (SELECT id, coalesce(v, 0) AS v, 1 AS one FROM u) x ON x.id = t.id WHERE x.v IS DISTINCT FROM 0;
SELECT t.id, a.id, b.id FROM t LEFT JOIN u a ON a.id = t.id * 3 LEFT JOIN u b ON b.id = coalesce(a.v, 1) WHERE t.k = 3 AND b.g < 3;
SELECT t.id FROM t LEFT JOIN u ON u.k = t.k AND u.k = 3 WHERE u.v IS NULL;
SELECT count(*) FROM t LEFT JOIN u ON u.k = t.k LEFT JOIN u w ON w.id = t.id LEFT JOIN parent ON parent.id = t.g;
SELECT t.id, md5(coalesce(u.s, '-')) FROM t LEFT JOIN t u ON u.id = t.id * 2;
SELECT t.id, u.id FROM t LEFT JOIN u ON false LEFT JOIN u w ON t.id = 1 AND w.id < 3;

-- Equalities and OR
SELECT count(*) FROM t, u, u w WHERE t.k = u.k AND t.v = u.k AND w.id = t.v AND t.k IN (1, 2, 7);
SELECT t.id, u.id FROM t, u WHERE (t.k = u.k AND t.g = 1 AND u.g = 2) OR (t.k = u.k AND t.g = 2) OR (t.k = u.k AND u.v IS NULL);
SELECT count(*) FROM t JOIN u ON t.k IS NOT DISTINCT FROM u.k;
SELECT id, NOT (k = 1 OR k = 2 OR (v > 3 AND k = 1)) FROM t;

-- Groupings
SELECT code, g, count(*) FROM t GROUP BY code, g;
SELECT DISTINCT code FROM t;
SELECT id, v FROM parent GROUP BY id, v;
SELECT t.id, t.s, u.g, count(*) FROM t LEFT JOIN u ON u.id = t.k FULL JOIN p ON p.k = t.id + 20 GROUP BY t.id, t.s, u.g;
SELECT * FROM (SELECT 1 AS one, count(*) FROM t) x WHERE one = 2;
SELECT g, count(DISTINCT k), sum(DISTINCT k) FILTER (WHERE v > 3), avg(DISTINCT k), count(*), count(id), max(DISTINCT s) FROM t GROUP BY g;
SELECT count(DISTINCT k), count(DISTINCT s), count(DISTINCT n), sum(v), count(*) FROM t;
SELECT count(DISTINCT k), count(DISTINCT s), count(*) FROM t WHERE v > 100;
SELECT g, count(DISTINCT g), count(DISTINCT v) FROM t GROUP BY g;
SELECT g, v, grouping(g, v), count(*), avg(k), stddev(k), min(s) FILTER (WHERE k > 3) FROM t GROUP BY ROLLUP (g, v);
SELECT g, count(*), sum(v) FROM t WHERE v > 100 GROUP BY ROLLUP (g);
SELECT id, avg(v) OVER (PARTITION BY g ORDER BY id ROWS 2 PRECEDING), variance(n) OVER (PARTITION BY g) FROM t;
SELECT * FROM (SELECT id, g, rank() OVER (PARTITION BY g ORDER BY v) AS r FROM t) x WHERE g = 2 AND id > 100;

-- Limits and unions
SELECT * FROM (SELECT id, v FROM t ORDER BY id LIMIT 20) x WHERE v > 5;
SELECT count(*) FROM (SELECT t.id FROM t LEFT JOIN u ON u.k = t.k LIMIT 30 OFFSET 5) x;
SELECT count(*) FROM (SELECT id FROM t UNION ALL SELECT id FROM u UNION ALL VALUES (1) LIMIT 400 OFFSET 150) x;
SELECT id, id, md5(s) FROM t ORDER BY s DESC, 1 LIMIT 4 OFFSET 3;
SELECT * FROM (SELECT 't' AS source, id, id FROM t UNION ALL SELECT 'u', id, v FROM u) x WHERE source = 'u';

-- Partitions
SELECT count(*) FILTER (WHERE k = 10), count(*) FROM p WHERE k >= 9 AND k <= 10;
SELECT k, count(*) FROM p WHERE k > 5 AND k <= 20 GROUP BY k;
SELECT k, j FROM p WHERE k IS NULL OR k IN (19, 22, 30);
SELECT k, j FROM p WHERE k BETWEEN 12 AND 14 AND (j IS NULL OR j = 1);
SELECT count(*) FROM p WHERE k = 12 AND k = 26;

-- Every kind of join under every motion
/*+ Redistribute(u) */ SELECT t.id, u.id FROM t FULL JOIN u ON u.k = t.k AND u.v > t.v + 9;
/*+ Redistribute(t) */ SELECT t.k, count(u.id) FROM t LEFT JOIN u ON u.k = t.k GROUP BY t.k;
/*+ Redistribute(t) */ SELECT u.k, count(*) FROM t LEFT JOIN u ON u.k = t.k GROUP BY u.k;
/*+ Broadcast(u) */ SELECT t.id, u.id FROM t LEFT JOIN u ON u.id = t.id;
/*+ Broadcast(t) */ SELECT t.id, u.id FROM t LEFT JOIN u ON u.id = t.id;
/*+ Leading((u t)) Broadcast(u) */ SELECT id FROM t WHERE EXISTS (SELECT FROM u WHERE u.k = t.k);
/*+ Leading((u t)) Redistribute(u) */ SELECT id FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.k = t.k);
/*+ Leading((u t)) */ SELECT id, EXISTS (SELECT FROM u WHERE u.k = t.k) FROM t;
/*+ Leading((u t)) Redistribute(u) */ SELECT id FROM t WHERE k NOT IN (SELECT k FROM u WHERE k > 3 OR v > 99);
/*+ Leading(((w u) t)) */ SELECT count(*) FROM t LEFT JOIN u ON u.k = t.k JOIN u w ON w.id = t.id;

-- Rules that wait for many rows
CREATE TABLE fact AS SELECT i AS id, nullif(i % 3000, 7) AS k, i % 10 AS v FROM generate_series(1, 90000) i;
CREATE TABLE dimension AS SELECT i % 2500 + 1000 AS k, i % 4 AS g, i AS id FROM generate_series(1, 30000) i;
ANALYZE fact, dimension;
SELECT d.g, count(*), count(f.v), sum(f.v), max(d.id) FROM dimension d FULL JOIN fact f USING (k) GROUP BY 1;
SELECT f.k % 3, count(*), avg(f.v) FILTER (WHERE f.v > 2) FROM dimension d JOIN fact f USING (k) GROUP BY 1;
SELECT t.id, x.total FROM t LEFT JOIN (SELECT k, sum(v) AS total FROM fact GROUP BY k) x ON x.k = t.code WHERE t.g = 2;
SELECT t.id, x.id FROM t, LATERAL (SELECT id FROM fact WHERE k = t.id ORDER BY id DESC LIMIT 2) x WHERE t.id < 9;

-- Dates against timestamps
CREATE TABLE dated (d date, at timestamp) PARTITION BY RANGE (d);
CREATE TABLE dated_old PARTITION OF dated FOR VALUES FROM (MINVALUE) TO ('2024-03-01');
CREATE TABLE dated_new PARTITION OF dated DEFAULT;
INSERT INTO dated SELECT date '2024-02-27' + i % 6, timestamp '2024-02-27' + i * interval '12 hours' FROM generate_series(0, 11) i;
INSERT INTO dated VALUES ('infinity', 'infinity'), ('-infinity', '0044-03-15 BC'), ('0044-03-15 BC', NULL), (NULL, '-infinity');
SELECT d, d < timestamp '2024-03-01 12:00', d >= timestamp '2024-03-01 12:00', d = timestamp '2024-03-01 12:00', timestamp '2024-03-01' > d,
       d <= timestamp '0044-03-15 01:00 BC', at > date '2024-03-01', at = date '2024-03-01', at <> date 'infinity' FROM dated;
SELECT d FROM dated WHERE d < timestamp '2024-03-01 00:00:00.5';
SELECT a.d, b.at FROM dated a JOIN dated b ON a.d = b.at;
SELECT t.id, u.id FROM t RIGHT JOIN u ON u.id = t.id * 2 UNION ALL SELECT 1, 2;
