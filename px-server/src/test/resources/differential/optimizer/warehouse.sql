-- The shapes of decision-support queries: stars, unions of facts, CTEs read many times, rollups.
CREATE TABLE day (id int PRIMARY KEY, date date, year int, month int, week int, name char(9));
CREATE TABLE item (id int PRIMARY KEY, code char(16), category char(20), class char(20), brand int, price numeric(7, 2));
CREATE TABLE address (id int PRIMARY KEY, state char(2), zip char(10));
CREATE TABLE buyer (id int PRIMARY KEY, code char(16), name varchar(30), address int, income int);
CREATE TABLE store (id int PRIMARY KEY, name varchar(50), state char(2));
CREATE TABLE shop_sale (day int, item int NOT NULL, buyer int, store int, ticket int NOT NULL, qty int, paid numeric(7, 2));
CREATE TABLE web_sale (LIKE shop_sale);
CREATE TABLE refund (LIKE shop_sale);
INSERT INTO day SELECT i, d, extract(year FROM d), extract(month FROM d), i / 7, to_char(d, 'FMDay')
FROM generate_series(0, 1499) i, LATERAL (SELECT date '2019-01-01' + i AS d) x;
INSERT INTO item SELECT i, 'I' || i / 2, nullif('cat' || i % 6, 'cat0'), 'class' || i % 17, i % 41, i * 37 % 9000 / 100.0 FROM generate_series(1, 600) i;
INSERT INTO address SELECT i, chr(65 + i % 9) || 'X', 10000 + i * 131 % 9000 FROM generate_series(1, 400) i;
INSERT INTO buyer SELECT i, 'B' || i, 'Name ' || i % 300, nullif(i * 7 % 401, 0), i % 20 FROM generate_series(1, 900) i;
INSERT INTO store SELECT i, 'Store ' || i % 5, chr(65 + i % 3) || 'X' FROM generate_series(1, 8) i;
INSERT INTO shop_sale SELECT nullif(i / 4 * 13 % 1100, 5), i * 31 % 600 + 1, nullif(i / 4 * 17 % 901, 0), i / 4 % 8 + 1, i / 4,
       nullif(i * 7 % 50, 0), i * 131 % 20011 / 100.0 FROM generate_series(1, 12000) i;
INSERT INTO web_sale SELECT i / 3 * 29 % 1100, i * 43 % 600 + 1, nullif(i / 3 * 23 % 901, 0), i % 5 / 3 + 1, i / 3,
       i * 11 % 40, nullif(i * 97 % 15013, 3) / 100.0 FROM generate_series(1, 6000) i;
INSERT INTO refund SELECT day + ticket % 90, item, buyer, store, ticket, qty / 2, paid / 2 FROM shop_sale WHERE (item + ticket) % 9 = 0;
ANALYZE;
-- default route: engine

-- Buyers who return more than is usual at their store
WITH back AS (SELECT buyer, store, sum(paid) AS total FROM refund r JOIN day d ON d.id = r.day WHERE year = 2020 GROUP BY 1, 2)
SELECT b.code FROM back x, store s, buyer b
WHERE x.total > (SELECT avg(total) * 1.2 FROM back y WHERE y.store = x.store) AND s.id = x.store AND s.state = 'BX' AND b.id = x.buyer
ORDER BY 1 LIMIT 100;

-- Weeks against the same weeks a year on
WITH weekly AS (
  SELECT week, sum(CASE WHEN name = 'Sunday' THEN paid END) AS sun, sum(CASE WHEN name = 'Monday' THEN paid END) AS mon
  FROM (SELECT day, paid FROM shop_sale UNION ALL SELECT day, paid FROM web_sale) s, day d WHERE d.id = s.day GROUP BY week)
SELECT a.week, round(a.sun / b.sun, 2), round(a.mon / b.mon, 2)
FROM (SELECT w.* FROM weekly w, day d WHERE d.week = w.week AND year = 2019) a,
     (SELECT w.* FROM weekly w, day d WHERE d.week = w.week AND year = 2020) b
WHERE a.week = b.week - 53 ORDER BY 1;

-- Growth by channel, from one union read four times
WITH yearly AS (
  SELECT b.code, b.name, year, sum(paid) AS total, 's' AS channel FROM buyer b, shop_sale s, day d WHERE b.id = buyer AND d.id = day GROUP BY 1, 2, 3
  UNION ALL
  SELECT b.code, b.name, year, sum(paid), 'w' FROM buyer b, web_sale s, day d WHERE b.id = buyer AND d.id = day GROUP BY 1, 2, 3)
SELECT s2.code, s2.name FROM yearly s1, yearly s2, yearly w1, yearly w2
WHERE s1.code = s2.code AND s1.code = w1.code AND s1.code = w2.code AND s1.channel = 's' AND s2.channel = 's' AND w1.channel = 'w'
  AND w2.channel = 'w' AND s1.year = 2019 AND w1.year = 2019 AND s2.year = 2020 AND w2.year = 2020 AND s1.total > 0 AND w1.total > 0
  AND CASE WHEN w1.total > 0 THEN w2.total / w1.total END > CASE WHEN s1.total > 0 THEN s2.total / s1.total END
ORDER BY 1 LIMIT 100;

-- A month named by a subquery, and items dearer than their category
SELECT a.state, count(*) FROM address a, buyer b, shop_sale s, day d, item i
WHERE a.id = b.address AND b.id = s.buyer AND d.id = s.day AND i.id = s.item
  AND d.year * 12 + d.month = (SELECT DISTINCT year * 12 + month FROM day WHERE year = 2020 AND month = 2)
  AND i.price > 1.2 * (SELECT avg(price) FROM item j WHERE j.category = i.category)
GROUP BY 1 HAVING count(*) >= 3 ORDER BY 2, 1;

-- Many scalar subqueries over one table
SELECT CASE WHEN (SELECT count(*) FROM shop_sale WHERE qty BETWEEN 1 AND 20) > 4000 THEN (SELECT avg(paid) FROM shop_sale WHERE qty BETWEEN 1 AND 20)
            ELSE (SELECT max(paid) FROM shop_sale WHERE qty BETWEEN 1 AND 20) END,
       CASE WHEN (SELECT count(*) FROM shop_sale WHERE qty BETWEEN 21 AND 40) > 9000 THEN (SELECT avg(paid) FROM shop_sale WHERE qty BETWEEN 21 AND 40)
            ELSE (SELECT max(paid) FROM shop_sale WHERE qty BETWEEN 21 AND 40) END
FROM store WHERE id = 1;

-- Present in one channel and either of the others
SELECT income, count(*) FROM buyer b, address a WHERE a.id = b.address AND a.state IN ('AX', 'CX')
  AND EXISTS (SELECT FROM shop_sale s, day d WHERE s.buyer = b.id AND d.id = s.day AND year = 2020 AND month < 5)
  AND (EXISTS (SELECT FROM web_sale s, day d WHERE s.buyer = b.id AND d.id = s.day AND year = 2020 AND month < 5)
       OR EXISTS (SELECT FROM refund s, day d WHERE s.buyer = b.id AND d.id = s.day AND year = 2020 AND month < 5))
GROUP BY 1 ORDER BY 1;

-- Brands sold in both channels, rolled up
WITH common AS (
  SELECT id FROM item i, (SELECT brand, class FROM shop_sale, item WHERE id = item AND qty > 47
                          INTERSECT SELECT brand, class FROM web_sale, item WHERE id = item AND qty > 37) x
  WHERE i.brand = x.brand AND i.class = x.class),
usual AS (SELECT avg(qty * paid) AS amount FROM (SELECT qty, paid FROM shop_sale UNION ALL SELECT qty, paid FROM web_sale) x)
SELECT channel, category, brand, sum(amount), sum(n) FROM (
  SELECT 'shop' AS channel, category, brand, sum(qty * paid) AS amount, count(*) AS n FROM shop_sale s, item i, day d
  WHERE item IN (SELECT id FROM common) AND i.id = item AND d.id = day AND year = 2020 GROUP BY 2, 3 HAVING sum(qty * paid) > (SELECT amount FROM usual)
  UNION ALL
  SELECT 'web', category, brand, sum(qty * paid), count(*) FROM web_sale s, item i, day d
  WHERE item IN (SELECT id FROM common) AND i.id = item AND d.id = day AND year = 2020 GROUP BY 2, 3 HAVING sum(qty * paid) > (SELECT amount FROM usual)) y
GROUP BY ROLLUP (channel, category, brand) ORDER BY 1, 2, 3, 4 LIMIT 100;

-- Sold, returned and bought again, with a dimension for each
SELECT i.code, st.state, count(s.qty), avg(s.qty), stddev_samp(s.qty), avg(r.qty), sum(w.paid)
FROM shop_sale s, refund r, web_sale w, day d1, day d2, day d3, store st, item i, buyer b, address a1, address a2, store st2
WHERE d1.id = s.day AND d1.year = 2019 AND i.id = s.item AND st.id = s.store AND s.buyer = r.buyer AND s.item = r.item AND s.ticket = r.ticket
  AND d2.id = r.day AND d2.year IN (2019, 2020) AND r.buyer = w.buyer AND d3.id = w.day AND d3.date > d1.date + 5 AND b.id = s.buyer
  AND a1.id = b.address AND a2.id = w.ticket % 400 AND a1.state <> a2.state AND st2.id = w.store
GROUP BY 1, 2 ORDER BY 1, 2 LIMIT 100;

-- Ranks within the levels of a rollup
SELECT sum(paid) / sum(qty) AS ratio, category, class, grouping(category) + grouping(class) AS level,
       rank() OVER (PARTITION BY grouping(category) + grouping(class), CASE WHEN grouping(class) = 0 THEN category END ORDER BY sum(paid) / sum(qty))
FROM shop_sale s, day d, item i, store st WHERE year = 2020 AND d.id = day AND i.id = item AND st.id = store AND st.state IN ('AX', 'BX')
GROUP BY ROLLUP (category, class) ORDER BY level DESC, category, 5, class LIMIT 100;

-- A correlation that hides in an OR
SELECT DISTINCT code FROM item i WHERE brand BETWEEN 5 AND 25 AND (
  SELECT count(*) FROM item WHERE (brand = i.brand AND category = 'cat1' AND price < 9) OR (brand = i.brand AND class = 'class3' AND price > 80)) > 0
ORDER BY 1 LIMIT 100;

-- Months against their neighbours
WITH monthly AS (
  SELECT category, name, year, month, sum(paid) AS total, avg(sum(paid)) OVER (PARTITION BY category, name, year) AS usual,
         rank() OVER (PARTITION BY category, name ORDER BY year, month) AS n
  FROM (SELECT category, st.name, year, month, paid FROM item i, shop_sale s, day d, store st WHERE i.id = item AND d.id = day AND st.id = store) x
  WHERE year = 2020 OR (year = 2019 AND month = 12) OR (year = 2021 AND month = 1) GROUP BY 1, 2, 3, 4)
SELECT m.*, before.total, after.total FROM monthly m, monthly before, monthly after
WHERE m.category = before.category AND m.category = after.category AND m.name = before.name AND m.name = after.name
  AND m.n = before.n + 1 AND m.n = after.n - 1 AND m.year = 2020 AND CASE WHEN m.usual > 0 THEN abs(m.total - m.usual) / m.usual END > 0.1
ORDER BY m.total - m.usual, 1, 2, 4 LIMIT 100;

-- Running totals of two channels, fully joined
WITH w AS (SELECT item, date, sum(sum(paid)) OVER (PARTITION BY item ORDER BY date ROWS UNBOUNDED PRECEDING) AS total
           FROM web_sale, day d WHERE d.id = day AND year = 2020 GROUP BY 1, 2),
     s AS (SELECT item, date, sum(sum(paid)) OVER (PARTITION BY item ORDER BY date ROWS UNBOUNDED PRECEDING) AS total
           FROM shop_sale, day d WHERE d.id = day AND year = 2020 GROUP BY 1, 2)
SELECT * FROM (SELECT item, date, max(w.total) OVER p AS web, max(s.total) OVER p AS shop FROM w FULL JOIN s USING (item, date)
               WINDOW p AS (PARTITION BY item ORDER BY date ROWS UNBOUNDED PRECEDING)) x
WHERE web > shop ORDER BY 1, 2 LIMIT 100;

-- Sales never returned, and orders shipped from several places
SELECT year, sum(s.paid) FROM shop_sale s LEFT JOIN refund r ON r.ticket = s.ticket AND r.item = s.item JOIN day d ON d.id = s.day
WHERE r.ticket IS NULL GROUP BY 1 ORDER BY 1;
WITH split AS (SELECT a.ticket FROM web_sale a, web_sale b WHERE a.ticket = b.ticket AND a.store <> b.store)
SELECT count(DISTINCT ticket), sum(paid) FROM web_sale w, day d
WHERE d.id = day AND date BETWEEN '2020-02-01' AND date '2020-02-01' + interval '60 days'
  AND ticket IN (SELECT ticket FROM split) AND ticket IN (SELECT r.ticket FROM refund r, split WHERE r.ticket = split.ticket);

-- Buckets side by side, and a condition spread over three tables
SELECT * FROM (SELECT avg(paid), count(paid), count(DISTINCT paid) FROM shop_sale WHERE qty BETWEEN 0 AND 5 AND (paid < 20 OR item < 9)) a,
              (SELECT avg(paid), count(paid), count(DISTINCT paid) FROM shop_sale WHERE qty BETWEEN 6 AND 10 AND (paid > 90 OR item < 9)) b;
SELECT avg(qty), sum(paid) FROM shop_sale s, buyer b, address a, day d WHERE d.id = day AND year = 2020
  AND ((b.id = buyer AND income = 3 AND paid BETWEEN 100 AND 150) OR (b.id = buyer AND income = 4 AND paid BETWEEN 50 AND 100))
  AND ((a.id = b.address AND a.state IN ('AX', 'BX') AND qty < 30) OR (a.id = b.address AND a.state = 'CX' AND qty > 10));
SELECT count(*) FROM (SELECT DISTINCT b.name, date FROM shop_sale, day d, buyer b WHERE d.id = day AND b.id = buyer AND year = 2020
                      EXCEPT SELECT DISTINCT b.name, date FROM web_sale, day d, buyer b WHERE d.id = day AND b.id = buyer AND year = 2020) x;
