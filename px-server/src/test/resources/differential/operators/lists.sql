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

-- Elements whose text depends on the settings.
CREATE TABLE u AS SELECT g AS id, g % 3 AS k, (ARRAY[0.1, '-0', 'NaN', '-Infinity', 1e100, NULL]::float8[])[g % 6 + 1] AS f, (g / 7.0)::float4 AS r,
  (ARRAY['2024-02-29', '0044-03-15 BC', 'infinity', NULL]::date[])[g % 4 + 1] AS day, time '23:00' + g * interval '7.5 s' AS clock,
  timestamp '2024-03-10' + g * interval '50 min' AS wall, timestamptz '2024-03-10 00:00+00' + g * interval '50 min' AS instant,
  (g - 9) * interval '1 mon -1 day 3 s' AS span, substr('\x005c22ff'::bytea, g % 5) AS bytes
FROM generate_series(1, 24) g;
CREATE VIEW listed AS SELECT k, array_agg(f ORDER BY id) AS f, array_agg(r ORDER BY id) AS r, array_agg(DISTINCT day) AS day, array_agg(clock ORDER BY id) AS clock,
  array_agg(wall ORDER BY id) AS wall, array_agg(instant ORDER BY id) AS instant, array_agg(span ORDER BY span) AS span, array_agg(bytes ORDER BY id) AS bytes,
  percentile_disc(ARRAY[0, 1]) WITHIN GROUP (ORDER BY instant) AS ends
FROM u GROUP BY k;
SELECT * FROM listed;
SET TimeZone = 'America/New_York';
SELECT * FROM listed;
SELECT k, instant[2], span[3], f[1] FROM listed;
SET IntervalStyle = sql_standard;
SET bytea_output = escape;
SELECT * FROM listed;
