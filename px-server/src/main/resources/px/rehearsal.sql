-- What Rehearsal runs over SampleTables: between them, the common operators and kernels.
SELECT channel, flag, count(*), sum(units), avg(price), sum(price * (1 - rebate) * units), avg(weight)
FROM sales WHERE sold < '2024-01-01' GROUP BY 1, 2 ORDER BY 1, 2;

SELECT sum(price * rebate), min(sold), max(price), count(weight) FROM sales
WHERE sold >= date '2021-01-01' AND sold < date '2021-01-01' + interval '1 year'
  AND units < 20 AND rebate BETWEEN 0.02 AND 0.10 AND price > 100;

SELECT t.id, t.opened, sum(s.price) AS takings FROM tickets t JOIN sales s ON s.ticket = t.id
WHERE t.state = 'amber' AND s.paid > s.sold GROUP BY t.id ORDER BY takings DESC, t.opened LIMIT 20;

SELECT p.town, extract(year FROM s.sold) AS year,
       sum(CASE WHEN i.brand = 'brisk' THEN s.price - s.rebate ELSE 0 END) / sum(s.price) AS share
FROM sales s, items i, shops p, tickets t
WHERE i.id = s.item AND p.id = s.shop AND t.id = s.ticket AND i.name LIKE '%jade%grove%' AND t.total > 50
GROUP BY 1, 2 ORDER BY 1, 2 DESC;

SELECT state, count(*) FROM tickets t
WHERE total < 30 AND EXISTS (SELECT FROM sales WHERE ticket = t.id AND sold <> paid)
  AND NOT EXISTS (SELECT FROM sales WHERE ticket = t.id AND shop > t.buyer AND channel = 'dusk')
GROUP BY state ORDER BY state NULLS FIRST;

SELECT n, count(*) FROM (
  SELECT i.id, count(t.id) AS n FROM items i
  LEFT JOIN tickets t ON t.buyer = i.id AND t.remark NOT LIKE '%cedar dusk%isle%' GROUP BY i.id) counts
GROUP BY n ORDER BY 2 DESC;

SELECT t.id, t.remark, t.total FROM tickets t
WHERE t.id IN (SELECT ticket FROM sales GROUP BY ticket HAVING sum(units) > 120) ORDER BY t.remark;

SELECT i.brand, i.size, count(DISTINCT s.shop) FROM items i JOIN sales s ON s.item = i.id
WHERE i.size IN (3, 7, 11, 19, 23, 31) AND i.brand <> 'dusk' AND i.name NOT LIKE 'brisk%'
  AND s.shop NOT IN (SELECT id FROM shops WHERE name LIKE '%isle%jade%')
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2;

SELECT count(*), sum(s.price) FROM sales s JOIN items i ON i.id = s.item
WHERE i.size = 5 AND s.units < (SELECT 0.9 * avg(units) FROM sales WHERE item = i.id);

SELECT sum(s.price * s.units) FROM sales s JOIN items i ON i.id = s.item
WHERE s.channel IN ('amber', 'cedar') AND (
  (i.brand IN ('amber', 'dusk') AND s.units BETWEEN 1 AND 9) OR (i.size > 50 AND s.flag = 'brisk' AND s.units >= 30));

WITH takings AS (SELECT shop, sum(price) AS total FROM sales WHERE sold > '2023-06-01' GROUP BY shop)
SELECT p.name, p.town, p.rent, total FROM shops p JOIN takings ON shop = p.id
WHERE total > (SELECT max(total) / 2 FROM takings) ORDER BY p.name;

SELECT a.flag, count(*), max(b.least) FROM sales a
JOIN (SELECT item, shop, min(price) AS least FROM sales WHERE units > 30 GROUP BY 1, 2) b
  ON a.item = b.item AND a.shop = b.shop AND a.price = b.least
GROUP BY 1;

SELECT substring(name FROM 1 FOR 5) AS prefix, count(*), min(name || '.') FROM items i
WHERE substring(name FROM 7 FOR 2) IN ('am', 'br', 'ce', 'fj') AND NOT EXISTS (SELECT FROM sales WHERE item = i.id)
GROUP BY 1 ORDER BY 1;

SELECT date_trunc('month', opened)::date AS month, coalesce(state, 'none'), count(DISTINCT buyer),
       count(*) FILTER (WHERE total > 300), round(avg(total), 2), max(opened) - min(opened)
FROM tickets WHERE buyer IS NOT NULL OR state IS DISTINCT FROM 'dusk' GROUP BY ROLLUP (1, 2) ORDER BY 1, 2;

SELECT * FROM (
  SELECT buyer, total, rank() OVER w AS place, sum(total) OVER w AS running, lag(opened) OVER w
  FROM tickets WINDOW w AS (PARTITION BY state ORDER BY total DESC, id)) ranked
WHERE place <= 30;

SELECT count(*), sum(n) FROM (
  SELECT token, state, count(*) AS n, min(opened) FROM tickets GROUP BY 1, 2
  UNION ALL SELECT DISTINCT token, remark, 1, opened FROM tickets WHERE total < 100) both_kinds;

SELECT i.id, i.name, i.brand, sum(s.weight * 2 + 1), sum(s.price) FROM items i JOIN sales s ON s.item = i.id
WHERE s.flag = 'amber' AND s.paid < '2021-01-01' GROUP BY i.id ORDER BY 5 DESC LIMIT 100;

SELECT * FROM sales WHERE shop < 40;

SELECT count(*) FROM shops;
