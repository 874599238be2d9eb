-- Joins that describe each group come after the grouping, and those that only look so do not.
CREATE TABLE town (id int PRIMARY KEY, name text, zone int);
CREATE TABLE buyer (id bigint PRIMARY KEY, name text, town int, credit numeric, card int UNIQUE);
CREATE TABLE note (buyer int, text text);
CREATE TABLE sale (id int PRIMARY KEY, buyer int, card int, town int, qty int, paid numeric(9, 2));
INSERT INTO town SELECT i, nullif('Town ' || i % 15, 'Town 3'), i % 4 FROM generate_series(1, 20) i;
INSERT INTO buyer SELECT i, 'Name ' || i % 400, nullif(i % 22, 5), round(i / 7.0, i % 3), nullif(i, 9) FROM generate_series(1, 500) i;
INSERT INTO note SELECT i % 505, 'Note ' || i % 505 FROM generate_series(1, 520) i;
INSERT INTO sale SELECT i, nullif(i * 7 % 510, 11), nullif(i % 503, 4), i % 21, nullif(i % 9, 8), i * 131 % 2003 / 10.0 FROM generate_series(1, 6000) i;
UPDATE sale SET qty = 1 WHERE qty = 0 AND buyer BETWEEN 1 AND 500;
CREATE TABLE line (sale int, amount int);
INSERT INTO line SELECT nullif(i % 6100, 17), i % 13 FROM generate_series(1, 30000) i;
ANALYZE;
-- default route: engine

SELECT b.id, b.name, b.credit, t.name, count(*), sum(s.paid * s.qty), avg(s.qty)
FROM sale s JOIN buyer b ON b.id = s.buyer JOIN town t ON t.id = b.town GROUP BY b.id, t.name;
SELECT b.id, b.name, sum(s.paid) FROM sale s JOIN buyer b ON b.id = s.buyer GROUP BY b.id ORDER BY 3 DESC, 1 LIMIT 7;
SELECT b.id, upper(b.name), s.qty % 2, count(*) FILTER (WHERE s.paid > 50) FROM sale s JOIN buyer b ON b.id = s.buyer GROUP BY 1, 2, 3;
SELECT DISTINCT b.id, b.name FROM sale s JOIN buyer b ON b.id = s.buyer;
SELECT b.card, count(DISTINCT s.town), min(s.paid) FROM sale s JOIN buyer b ON b.card = s.card GROUP BY 1;

-- The look-up is further down, where few rows meet it; it stays there if a join above reads it, or can fail.
SELECT b.id, b.name, t.name, sum(l.amount) FROM sale s JOIN buyer b ON b.id = s.buyer JOIN town t ON t.id = b.town JOIN line l ON l.sale = s.id
WHERE s.paid < 9 GROUP BY b.id, t.name;
SELECT b.id, b.name, sum(l.amount) FROM sale s JOIN buyer b ON b.id = s.buyer JOIN line l ON l.sale = s.id AND l.amount < b.town
WHERE s.paid < 9 GROUP BY b.id;
SELECT b.id, b.name, count(l.amount) FROM sale s JOIN buyer b ON b.id = s.buyer LEFT JOIN line l ON l.sale = s.id AND l.amount > 11
WHERE s.paid < 9 GROUP BY b.id;

-- Rows with no partner stay in their own groups, or all fall into one.
SELECT s.buyer, coalesce(b.name, 'none'), count(*) FROM sale s LEFT JOIN buyer b ON b.id = s.buyer GROUP BY 1, 2;
SELECT s.buyer, b.name, count(*) FROM sale s LEFT JOIN buyer b ON b.id = s.buyer AND b.town > 3 GROUP BY 1, 2;
SELECT b.id, b.name, count(*) FROM sale s LEFT JOIN buyer b ON b.id = s.buyer GROUP BY b.id;
SELECT b.id, b.name, count(*), count(s.id) FROM sale s RIGHT JOIN buyer b ON b.id = s.buyer GROUP BY b.id;

-- The join depends on more than the group, finds several rows, or guards a division.
SELECT b.id, b.name, count(*) FROM sale s JOIN buyer b ON b.id = s.buyer AND b.town <> s.town GROUP BY b.id;
SELECT n.buyer, n.text, count(*) FROM sale s JOIN note n ON n.buyer = s.buyer GROUP BY 1, 2;
SELECT b.id, b.name, sum(100 / s.qty) FROM sale s JOIN buyer b ON b.id = s.buyer GROUP BY b.id;
SELECT b.id, sum(b.credit), max(s.paid + b.credit) FROM sale s JOIN buyer b ON b.id = s.buyer GROUP BY b.id;
SELECT b.name, count(*) FROM sale s JOIN buyer b ON b.id = s.buyer GROUP BY 1;

-- Only rows without a partner would overflow.
SELECT b.id, b.name, sum(CASE WHEN s.buyer IS NULL THEN 1e308::float8 ELSE 1 END) FROM sale s JOIN buyer b ON b.id = s.buyer GROUP BY b.id;
