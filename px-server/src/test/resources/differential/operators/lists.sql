CREATE TYPE size AS ENUM ('small', 'extra large', 'null');
CREATE TABLE t AS SELECT g AS id, g % 7 AS k, nullif(g % 5, 3)::int2 AS n, g % 3 = 0 AS flag, round(g % 9 / 4.0, 2) AS price,
  (ARRAY['', 'NULL', 'nuLL', 'a b', 'a,b', '{x}', 'q"q', 'b\s', E't\tt', E'v\013v', 'é', 'É', 'plain', NULL])[g % 14 + 1] AS word,
  (ARRAY['a', 'abc'])[g % 2 + 1]::char(3) AS padded, (enum_range(NULL::size))[g % 3 + 1] AS size, md5((g % 4)::text)::uuid AS token
FROM generate_series(1, 600) g;

SELECT k, array_agg(n ORDER BY id), array_agg(flag ORDER BY id DESC), array_agg(price ORDER BY price, id) FROM t GROUP BY k;
SELECT array_agg(word ORDER BY id), array_agg(padded ORDER BY id), array_agg(size ORDER BY id), array_agg(token ORDER BY id) FROM t WHERE id < 30;
SELECT k, array_agg(DISTINCT n), array_agg(DISTINCT n ORDER BY n DESC), array_agg(DISTINCT word), array_agg(DISTINCT size) FROM t GROUP BY k;
SELECT k, array_agg(DISTINCT n) FILTER (WHERE id % 4 = 1), array_agg(n ORDER BY id) FILTER (WHERE k = 2) FROM t GROUP BY k;
SELECT n, string_agg(DISTINCT word, '|'), string_agg(DISTINCT word COLLATE "C", padded ORDER BY word COLLATE "C" DESC) FROM t WHERE flag GROUP BY n;
SELECT array_agg(n), array_agg(DISTINCT word) FROM t WHERE id < 0;
SELECT k, cardinality(array_agg(word)), (array_agg(word ORDER BY id))[2] FROM t GROUP BY k;
