-- Each kind of join, over keys that are dense, scattered, composite, textual and repeated.
CREATE TABLE a AS
SELECT g AS id, nullif(g % 211, 7) AS k, hashint8(g % 500)::bigint * 4000000000 AS far, g % 13 AS m,
       CASE WHEN g % 17 > 0 THEN 'w' || g % 301 END AS t, ((g % 90) / 4.0)::numeric(8, 2) AS n
FROM generate_series(1, 5000) AS g;
CREATE TABLE b AS
SELECT g AS id, nullif(g % 307 + 100, 150)::bigint AS k, hashint8(g % 700 + 300)::bigint * 4000000000 AS far,
       (g % 5)::smallint AS m, CASE WHEN g % 19 > 0 THEN 'w' || g % 401 + 100 END AS t,
       CASE WHEN g % 2 = 0 THEN (g % 40)::numeric ELSE round((g % 40) / 8.0, 25) END AS n
FROM generate_series(1, 3000) AS g;
ANALYZE a, b;

-- default route: engine
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b USING (id);
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b USING (k);
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b USING (far);
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b USING (k, m);
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b USING (far, m);
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b USING (t);
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b USING (n);
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k WHERE a.id < 900 AND b.id < 900;
SELECT count(*), sum(a.id), sum(b.id) FROM a JOIN b ON a.k > b.k + 90 WHERE a.id < 500;
SELECT count(*), count(a.id), count(b.id), sum(b.n) FROM a LEFT JOIN b ON a.k = b.k AND a.m < b.m;
SELECT count(*), count(a.id), count(b.id), sum(a.n) FROM a RIGHT JOIN b ON a.k = b.k AND a.m < b.m;
SELECT count(*), count(a.t), count(b.t) FROM a FULL JOIN b ON a.t = b.t AND a.id + b.id < 3000;
SELECT count(*), count(a.id), count(b.id) FROM a FULL JOIN (SELECT * FROM b WHERE id < 0) b USING (k);
SELECT count(*), sum(id) FROM a WHERE EXISTS (SELECT FROM b WHERE b.k = a.k);
SELECT count(*), sum(id) FROM b WHERE id < 200 AND EXISTS (SELECT FROM a WHERE b.k = a.k);
SELECT count(*), sum(id) FROM b WHERE id < 200 AND NOT EXISTS (SELECT FROM a WHERE b.t = a.t AND a.id < b.id * 3);
SELECT count(*), sum(id) FROM a WHERE id < 300 AND NOT EXISTS (SELECT FROM b WHERE b.k < a.k);
SELECT EXISTS (SELECT FROM a WHERE a.k = b.k), count(*) FROM b WHERE id < 400 GROUP BY 1;
SELECT k IN (SELECT k FROM b), k IN (SELECT k FROM b WHERE k > 0), k IN (SELECT k FROM b WHERE id < 0), count(*)
FROM a GROUP BY 1, 2, 3;

-- A join's key filter passes through outer joins, groupings and windows without changing the result.
SELECT count(*), sum(x.c)
FROM (SELECT b.k, count(*) AS c FROM a FULL JOIN b USING (id) GROUP BY b.k) x JOIN a ON a.k = x.k AND a.id < 150;
SELECT count(*), sum(x.r)
FROM (SELECT id, k, rank() OVER (PARTITION BY k ORDER BY id) AS r FROM b) x JOIN a ON a.id = x.id AND a.m = 3;

-- A large built side whose keys repeat is put in the order of its keys.
CREATE TABLE built AS SELECT i AS id, i * 7 % 9001 AS k, nullif(i % 9001, 3) AS kn, 'k' || i % 9001 AS t, round(i / 3.0, i % 3) AS n
FROM generate_series(1, 90000) i;
CREATE TABLE probing AS SELECT i AS id, i % 60000 + 50 AS k, 'k' || (i % 60000 + 50) AS t FROM generate_series(1, 100000) i;
ANALYZE built, probing;
SELECT count(*), sum(b.n * p.id), max(b.t) FROM probing p JOIN built b ON b.k = p.k AND b.id < p.id;
SELECT count(*), count(p.id), sum(b.n), sum(b.id - p.id) FROM probing p RIGHT JOIN built b ON b.t = p.t;
SELECT count(*), count(p.id), count(b.id), sum(b.n) FROM probing p FULL JOIN built b ON b.kn = p.k;
SELECT count(*), count(b.id), sum(b.id - p.id) FROM probing p LEFT JOIN built b ON b.kn = p.k;
