-- Small enough for ANALYZE to read every row, so that the statistics never vary.
CREATE TABLE region (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE customer (id int PRIMARY KEY, region int NOT NULL, name text, code text COLLATE "C", credit numeric);
CREATE TABLE sale (id int PRIMARY KEY, customer int, item int NOT NULL, qty int NOT NULL, price numeric(8, 2), note text);
CREATE TABLE event (day int, kind int) PARTITION BY RANGE (day);
CREATE TABLE event_1 PARTITION OF event FOR VALUES FROM (0) TO (10);
CREATE TABLE event_2 PARTITION OF event FOR VALUES FROM (10) TO (20);
CREATE TABLE event_rest PARTITION OF event DEFAULT;
CREATE TABLE holiday (day date, noted timestamp);
CREATE TABLE empty (a int, b int);
INSERT INTO region SELECT i, 'r' || i FROM generate_series(1, 10) i;
INSERT INTO customer SELECT i, i % 10 + 1, 'c' || i, 'k' || i, i % 50 FROM generate_series(1, 2500) i;
INSERT INTO sale SELECT i, i * 7 % 2500 + 1, i % 500, i % 10, i % 1000, 'n' || i % 100 FROM generate_series(1, 20000) i;
INSERT INTO event SELECT i % 30, i % 4 FROM generate_series(1, 3000) i;
ANALYZE;
