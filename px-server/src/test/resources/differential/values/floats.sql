-- default route: engine
CREATE TABLE f (id int, d float8, r real, half float8);
INSERT INTO f
SELECT g, (ARRAY['NaN', 'Infinity', '-Infinity', '0', '-0', '1.5', '1e23', '5e-324', '0.1', NULL]::float8[])[1 + g % 10],
       (ARRAY[0.1, 1.1, 16777217, 1e-5, 1234567, 3.4e38, 100000]::real[])[1 + g % 7], g % 12 - 5.5
FROM generate_series(1, 2500) g;
ANALYZE f;

SELECT id, d, -d, d + 1, r, r::float8, r::numeric, r / 3::real, d::text FROM f;

-- NaN equals itself and is the largest; the zeros are equal.
SELECT count(*) FILTER (WHERE d = d), count(*) FILTER (WHERE d > 'Infinity'), count(*) FILTER (WHERE d >= 0),
       count(*) FILTER (WHERE d IN (0, 'NaN')), count(*) FILTER (WHERE r = 0.1), count(*) FILTER (WHERE r = 0.1::real),
       count(DISTINCT d)
FROM f;

-- Ties go to the even neighbour, unlike those of numeric.
SELECT DISTINCT half, round(half), half::int, round(half::numeric), half::numeric::int FROM f;

SET extra_float_digits = -2;
SELECT id, d, r, half / 7, (half / 7)::text FROM f;
RESET extra_float_digits;

-- error: 22003
SELECT max(r * r) FROM f;

-- error: 22003
SELECT max(d * d) FROM f WHERE d < 1;

-- error: 22012
SELECT max(half / d) FROM f WHERE d = 0;
