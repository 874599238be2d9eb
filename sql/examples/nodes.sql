-- Choosing the nodes.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;
CREATE EXTENSION polar_monitor;
SELECT name, slot_name, type FROM polar_cluster_info WHERE type = 'Replica' ORDER BY name;

SET polar_enable_px = on;
SET polar_px_nodes = 'node2';
EXPLAIN (COSTS OFF) SELECT * FROM t1;
SET polar_px_nodes = 'node2,node9';

SET polar_px_nodes = '';
SET polar_px_use_primary = on;
EXPLAIN (COSTS OFF) SELECT * FROM t1;
DROP EXTENSION polar_monitor;
DROP TABLE t1;
