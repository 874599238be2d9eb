-- What names mean, and how each clause is lowered.
CREATE TABLE a (id int PRIMARY KEY, k int, v int, label varchar(5), doc json);
INSERT INTO a SELECT g, nullif(g % 5, 4), nullif(g * 7 % 11, 0), (ARRAY['x', 'Y', NULL])[1 + g % 3], '{"a":  1}' FROM generate_series(1, 30) g;
CREATE TABLE b (k bigint, w numeric(4, 1), label text, list int[]);
INSERT INTO b VALUES (1, 1.5, 'x', '{3,1,2}'), (1, 1.5, 'x', '{}'), (2, NULL, 'Y', NULL), (7, 3, 'z', '{5}'), (NULL, 4, NULL, '{NULL}');
CREATE SCHEMA "Other";
CREATE TABLE "Other".a ("Id" int, "select" text);
INSERT INTO "Other".a VALUES (1, 'one'), (2, 'two');
CREATE VIEW totals (key, total, n) AS SELECT k, sum(v) FILTER (WHERE label IN ('x', 'Y')), count(*) FROM a GROUP BY k;
CREATE VIEW layered AS SELECT t.*, b.w, b.label || 'é' AS tag FROM totals t LEFT JOIN b ON b.k = t.key WHERE t.n BETWEEN 1 AND 100;
CREATE VIEW ranked AS SELECT id, label FROM a ORDER BY v DESC NULLS LAST, id;
CREATE MATERIALIZED VIEW kept AS SELECT * FROM totals;

-- Names.
SELECT public.a.id, "Other".a.* FROM public.a JOIN "Other".a ON "Id" = id;
SELECT p, q, v FROM a AS x (p, q) WHERE x.p < 4;
SELECT FROM b;
TABLE b;
SELECT s.count, s.int4, s."?column?", s."case", s.k, s.max FROM (
    SELECT count(*), 1::int, 1 + 1, CASE WHEN true THEN 1 END, k::text, (SELECT max(w) FROM b) FROM a GROUP BY k) s;
SELECT -id AS v, v AS id FROM a ORDER BY id, v;
SELECT -id AS v FROM a ORDER BY v + 0, 1;
SELECT k % 2 AS k, count(*) FROM a GROUP BY k;
SELECT k % 2 AS parity, count(*) FROM a GROUP BY parity ORDER BY count(*) DESC, 1;
SELECT * FROM layered;
SELECT * FROM kept WHERE n > 0;

-- Joins.
SELECT * FROM b FULL JOIN (SELECT k, id FROM a) a USING (k);
SELECT * FROM (SELECT k, label, id FROM a) a NATURAL RIGHT JOIN b;
SELECT k, j.k, a.k, b.k, count(*) FROM a LEFT JOIN b USING (k) AS j GROUP BY k, a.k, b.k;
SELECT k, count(*) FROM a FULL JOIN b USING (k) FULL JOIN b c USING (k) GROUP BY k;
SELECT j.* FROM ("Other".a CROSS JOIN b) AS j (first);
SELECT * FROM b NATURAL JOIN "Other".a;
SELECT * FROM (SELECT k, 1 AS one FROM b) s RIGHT JOIN "Other".a ON true WHERE k = one AND "Id" = 1;
SELECT * FROM "Other".a x JOIN b ON b.k = 7 RIGHT JOIN "Other".a y ON x."select" = 'one' LEFT JOIN totals ON key = b.k;
SELECT * FROM b RIGHT JOIN "Other".a ON k = "Id";
SELECT b.k, s.* FROM b LEFT JOIN (SELECT 1 AS one, coalesce(v, 0) AS v, id FROM a) s ON s.id = b.k * 11;
SELECT b.k, s.* FROM b, LATERAL (SELECT count(*), b.w * 2 FROM a WHERE a.k = b.k) s;

-- Functions that return rows.
SELECT k, e FROM b, unnest(list) e;
SELECT k, u.* FROM b LEFT JOIN unnest(list) WITH ORDINALITY u ON true;
SELECT k, e FROM b JOIN unnest(list) AS u (e) ON e > k;
SELECT g, count(id) FROM generate_series(0, 5) g LEFT JOIN a ON k = g GROUP BY g;
SELECT id, key, value::text, abs FROM a, json_each(doc), abs(-id) WHERE id < 3;
SELECT w, unnest(list) + 1 FROM b ORDER BY w;
SELECT id, generate_series(1, k) AS g FROM a ORDER BY g DESC, id LIMIT 7;

-- Grouping.
SELECT id, label, doc::text, v + 1, count(b.k) FROM a LEFT JOIN b USING (label) GROUP BY id, label;
SELECT (k + 1) * 2, label::text = 'x', count(*) FROM a GROUP BY k + 1, label::text;
SELECT 1 FROM a HAVING count(*) > 3;
SELECT 'x', count(*) FROM a WHERE false GROUP BY 1;
SELECT count(*) FROM a WHERE false GROUP BY ();
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k), (SELECT a.k + 1) FROM a GROUP BY k;
SELECT sum(100 / (k - 1)) FILTER (WHERE k <> 1), count(*) FILTER (WHERE k IN (SELECT k FROM b)), count(DISTINCT label) FROM a;
SELECT k, label, grouping(k, label), count(*), sum(v), min(label) FROM a GROUP BY CUBE (k, label);
SELECT k + 1, label, avg(v), count(DISTINCT v) FROM a GROUP BY GROUPING SETS ((k + 1, label), (label), (), ()) HAVING grouping(label) < 2;
SELECT k, label, count(*) FROM a GROUP BY DISTINCT ROLLUP (k, label), ROLLUP (k);
SELECT k, count(*), sum(v) FROM a WHERE id < 0 GROUP BY ROLLUP (k);
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k), rank() OVER (PARTITION BY grouping(k) ORDER BY sum(v)) FROM a GROUP BY ROLLUP (k);
SELECT x, y, count(*) FROM (SELECT k AS x, k AS y FROM a) s GROUP BY GROUPING SETS (x, y);
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY v), percentile_disc(ARRAY[0.2, 0.9]) WITHIN GROUP (ORDER BY label DESC),
       rank(3, 4, 3) WITHIN GROUP (ORDER BY k, v DESC, k), mode() WITHIN GROUP (ORDER BY k), array_agg(DISTINCT k), string_agg(DISTINCT label, ',') FROM a;

-- Windows.
SELECT id, sum(v) OVER w, rank() OVER (w ORDER BY v), lag(v, 2, 0.5) OVER u, ntile(4) OVER u, count(*) FILTER (WHERE v > 5) OVER (u ROWS 1 PRECEDING)
FROM a WINDOW w AS (PARTITION BY k), u AS (w ORDER BY id);
SELECT id, sum(id) OVER (ORDER BY v RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING), sum(id) OVER (ORDER BY v DESC RANGE 1 + 1 PRECEDING),
       count(*) OVER (ORDER BY date '2024-01-01' + v RANGE '36 hours' PRECEDING),
       max(id) OVER (ORDER BY v GROUPS BETWEEN CURRENT ROW AND 1 FOLLOWING EXCLUDE TIES) FROM a;
SELECT k, sum(sum(v)) OVER (ORDER BY k) FROM a GROUP BY k ORDER BY row_number() OVER (ORDER BY k DESC);

-- DISTINCT, ORDER BY and limits.
SELECT DISTINCT k, k, label FROM a ORDER BY label DESC, k NULLS FIRST;
SELECT DISTINCT ON (k % 2, label) id FROM a ORDER BY label, k % 2, v DESC, id LIMIT 4 OFFSET 1;
SELECT k FROM a ORDER BY k OFFSET 2 FETCH FIRST 5 ROWS WITH TIES;
SELECT id FROM a ORDER BY id LIMIT 1 + 1.6 OFFSET NULL;
SELECT id FROM a ORDER BY id LIMIT NULL OFFSET '28';

-- A subquery's order carries into the query around it, as users expect of PostgreSQL.
-- order: fixed
SELECT id FROM ranked WHERE label IS NOT NULL LIMIT 9;
-- order: fixed
WITH s AS (SELECT id FROM a ORDER BY v, id DESC) SELECT id + 1 FROM s;
SELECT array_agg(id), string_agg(label, '') FROM ranked;
SELECT ARRAY(SELECT id FROM a ORDER BY v DESC, id), ARRAY(SELECT id FROM a WHERE id < 0);
-- route: primary
SELECT id, row_number() OVER () FROM ranked;

-- Set operations and VALUES.
SELECT k, NULL, '1' FROM a UNION SELECT w, label, 2 FROM b ORDER BY 1, 2, 3;
SELECT k FROM a INTERSECT ALL SELECT k FROM b;
SELECT k FROM a EXCEPT ALL SELECT k FROM b;
SELECT k, label FROM a EXCEPT SELECT k, label FROM b INTERSECT SELECT k, 'x' FROM b;
(SELECT id, id FROM a ORDER BY v, id LIMIT 2) UNION ALL (SELECT 1, 1) UNION ALL VALUES (2.5, NULL::int) ORDER BY 1 DESC LIMIT 3;
SELECT id, column2 FROM a JOIN (VALUES (1, 'a'), (2.0, NULL), ('3', 'c')) v ON column1 = id;

-- Subqueries and WITH.
SELECT id, k IN (SELECT k FROM b), k NOT IN (SELECT k FROM b WHERE k < 5), v > ALL (SELECT w FROM b WHERE b.k = a.k), v < ANY (SELECT w FROM b) FROM a;
SELECT id FROM a WHERE (k, label) IN (SELECT k, label FROM b);
SELECT id, (k, label) NOT IN (SELECT k, label FROM b) FROM a;
SELECT id, nullif((SELECT count(*) FROM b WHERE b.k = a.k), 0), (SELECT max(w) FROM b) BETWEEN k AND v,
       CASE (SELECT min(w) FROM b WHERE b.label = a.label) WHEN 1.5 THEN 'low' WHEN 3 THEN 'high' END FROM a;
WITH a AS (SELECT k + 1 AS k FROM a), c (n) AS (SELECT max(k) FROM a), unused AS (SELECT 1 / 0) SELECT * FROM a, c, c d WHERE k = c.n;
WITH RECURSIVE x AS (TABLE y), y AS (SELECT k FROM b) SELECT * FROM x;
SELECT id, (WITH m AS (SELECT w FROM b WHERE b.k = a.k) SELECT count(*) FROM m, m n) FROM a;

-- What stays on the primary.
-- default route: primary
SELECT (SELECT sum(a.v)) FROM a;
SELECT a FROM "Other".a;
SELECT ctid FROM b;
SELECT id FROM a WHERE id = 1 FOR SHARE;
SELECT count(*) FROM a WHERE random() < 2;
SELECT count(*) FROM a TABLESAMPLE bernoulli (100);
WITH RECURSIVE r (n) AS (SELECT min(id) FROM a UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT * FROM r;
