-- The sample that px demo loads: psql -v rows=3000000 -f sql/demo.sql
-- Every value is derived from its row's number, so each run sees the same data.
CREATE TABLE stores AS
SELECT id, (ARRAY['Americas', 'Europe', 'Africa', 'Asia', 'Oceania'])[1 + id % 5] AS region
FROM generate_series(1, 200) AS id;

CREATE TABLE products AS
SELECT id, (ARRAY['books', 'games', 'garden', 'music', 'sport', 'tools', 'toys'])[1 + id % 7] AS category
FROM generate_series(1, 5000) AS id;

CREATE TABLE sales AS
SELECT id,
       date '2024-01-01' + (id * 730::bigint / :rows)::int AS day,
       1 + (hashint4(id) & 65535) % 200 AS store_id,
       1 + (hashint4(-id) & 65535) % 5000 AS product_id,
       1 + id % 9 AS quantity,
       (((hashint4(id) >> 16) & 16383) * 0.01 + 0.99)::numeric(10, 2) AS price
FROM (SELECT generate_series(1, :rows) AS id) AS numbers;

ALTER TABLE stores ADD PRIMARY KEY (id);
ALTER TABLE products ADD PRIMARY KEY (id);
VACUUM ANALYZE stores, products, sales;
