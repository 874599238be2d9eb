-- With few float digits, the text of a point or of an array of floats is not its value.
CREATE TABLE t AS
SELECT g AS id, point(g / 3.0, g / 7.0) AS p, ARRAY[g / 3::float8] AS thirds, g / 3::float8 AS f, ARRAY[g] AS ids
FROM generate_series(1, 9) AS g;
ANALYZE t;

SELECT a.id, b.id, a.p <-> b.p, a.thirds[1] = b.f FROM t a, t b;

SET extra_float_digits = 0;
SELECT f * 3 - id, cbrt(f) - sin(f), ids FROM t;
-- route: any
SELECT id, point(1 / 3.0, 0) <-> point(0, 0) = f FROM t;
-- default route: primary
SELECT a.id, b.id, a.p <-> b.p FROM t a, t b;
SELECT third * 3 - id FROM t, unnest(thirds) AS third;
SELECT (array_agg(f))[1] * 3 - 1 FROM t WHERE id = 1;
SELECT (SELECT count(DISTINCT ARRAY[1 + id * 2.3e-16::float8]) FROM t);
RESET extra_float_digits;
