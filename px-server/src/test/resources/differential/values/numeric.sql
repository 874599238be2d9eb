-- default route: engine
CREATE TABLE n (id int, grp int, price numeric(12, 2), loose numeric, huge numeric, coarse numeric(9, -3), odd numeric(8, 2));
INSERT INTO n
SELECT g, g % 5, (hashint4(g) % 1000000) * 0.01,
       (ARRAY[1, 1.0, 1.00, 2.5, -2.50, 0.000, 1e-20, 999999999999999999, NULL])[1 + g % 9],
       1e45 + g * 1e-24, g * 123456,
       CASE WHEN g % 500 = 0 THEN 'NaN' ELSE g * 0.25 END
FROM generate_series(1, 2500) g;
ANALYZE n;

-- Each value keeps its own digits, through arithmetic and through branches.
SELECT id, loose, loose + price, loose * price, -loose, abs(loose), coalesce(loose, 0.5),
       CASE WHEN id % 2 = 0 THEN price ELSE 0 END, greatest(loose, 1.000)
FROM n;

-- The digits of a quotient depend on both operands.
SELECT id, price / 7, 1 / (price + 20000), loose / 3, price % 0.7, div(price, 3), huge / (id + 0.5) FROM n;

-- Products outgrow 64 and then 128 bits.
SELECT grp, sum(price * price * price * price), sum(huge * huge), sum(loose * loose), avg(huge) FROM n GROUP BY grp;

SELECT id, coarse, coarse + 0.5, coarse::numeric(7, -4), round(price, -2), trunc(price, 1), ceil(price), floor(loose),
       price::int, price::float8, (price / 3)::numeric(10, 3), sqrt(abs(price))
FROM n;

-- NaN fits a declared precision, and is larger than everything.
SELECT grp, count(*) FILTER (WHERE odd > 1e30), count(*) FILTER (WHERE odd = 'NaN'),
       count(*) FILTER (WHERE odd < 'Infinity'), sum(odd), max(odd * 0), min(odd - 'Infinity')
FROM n GROUP BY grp;

-- Constants that fall between two values of the column, or outside them all.
SELECT count(*) FILTER (WHERE price BETWEEN 0.005 AND 5000.123), count(*) FILTER (WHERE price = 10.001),
       count(*) FILTER (WHERE price < 1e30), count(*) FILTER (WHERE loose IN (1, 2.500, 0))
FROM n;

SELECT grp, var_samp(price), stddev_pop(loose), avg(price), avg(id) FROM n GROUP BY grp;

-- error: 22003
SELECT sum(price::numeric(5, 2)) FROM n;

-- error: 0A000
SELECT sum(odd::int) FROM n;

-- PostgreSQL squares exactly within a variance, though its multiplication keeps 16,383 decimals.
CREATE TABLE tiny AS SELECT g % 2 AS grp, g * 1e-8191 AS fits, g * 1e-9000 AS lost FROM generate_series(1, 6) g;
SELECT grp, variance(fits), stddev_pop(fits), avg(lost) FROM tiny GROUP BY grp;
-- route: primary
SELECT grp, variance(lost), stddev_pop(lost) FROM tiny GROUP BY grp;
