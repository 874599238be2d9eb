-- Partitions with another column order, an empty and a nested one; inheritance, with and without ONLY.
CREATE TABLE parted (id int, bucket int, amount int) PARTITION BY RANGE (bucket);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (3);
CREATE TABLE middle (amount int, spare text, bucket int, id int);
ALTER TABLE middle DROP COLUMN spare;
ALTER TABLE parted ATTACH PARTITION middle FOR VALUES FROM (3) TO (6);
CREATE TABLE high PARTITION OF parted FOR VALUES FROM (6) TO (9) PARTITION BY HASH (id);
CREATE TABLE high_0 PARTITION OF high FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE high_1 PARTITION OF high FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE unused PARTITION OF parted FOR VALUES FROM (100) TO (200);
CREATE TABLE rest PARTITION OF parted DEFAULT;
INSERT INTO parted SELECT g, nullif(g % 11, 10), g * 3 FROM generate_series(1, 3000) AS g;
CREATE TABLE "Ancestor" (id int, "the bucket" int);
CREATE TABLE heir (extra text) INHERITS ("Ancestor");
INSERT INTO "Ancestor" SELECT g, g % 3 FROM generate_series(1, 1000) AS g;
INSERT INTO heir SELECT -g, g % 4, 'x' FROM generate_series(1, 2000) AS g;
ANALYZE parted, "Ancestor", heir;

SELECT bucket, count(*), sum(id), sum(amount) FROM parted GROUP BY 1;
SELECT bucket, sum(amount) FROM parted WHERE bucket BETWEEN 5 AND 9 OR bucket IS NULL GROUP BY 1;
SELECT "the bucket", count(*), sum(id) FROM "Ancestor" GROUP BY 1;
SELECT "the bucket", count(*), sum(id) FROM ONLY "Ancestor" GROUP BY 1;
SELECT count(*), count(p.id) FROM heir LEFT JOIN ONLY parted p ON p.id = -heir.id;
