-- What CREATE EXTENSION polar_monitor installs when it is sent through px.
-- Just before a statement that names one of these views, px puts the view's rows into the setting
-- px.<view>. Without px the views are empty, so a database that has them dumps and restores anywhere.
-- px comments each view and grants SELECT on it to PUBLIC.

CREATE VIEW polar_cluster_info AS
SELECT * FROM pg_catalog.jsonb_to_recordset(
    NULLIF(pg_catalog.current_setting('px.polar_cluster_info', true), '')::pg_catalog.jsonb)
AS t (name text, host text, port integer, slot_name text, type text, state text, px_node boolean,
      lag_bytes bigint, workers integer, cpu_percent real, cache_bytes bigint, heap_bytes bigint);

CREATE VIEW polar_px_queries AS
SELECT * FROM pg_catalog.jsonb_to_recordset(
    NULLIF(pg_catalog.current_setting('px.polar_px_queries', true), '')::pg_catalog.jsonb)
AS t (query_id bigint, pid integer, usename text, datname text, state text, route text, reason text,
      started_at timestamptz, duration_ms float8, queued_ms float8, nodes text, dop integer,
      rows bigint, progress real, query text);

CREATE VIEW polar_px_stages AS
SELECT * FROM pg_catalog.jsonb_to_recordset(
    NULLIF(pg_catalog.current_setting('px.polar_px_stages', true), '')::pg_catalog.jsonb)
AS t (query_id bigint, stage integer, parent_stage integer, site text, motion text, tasks integer,
      rows bigint, duration_ms float8, bytes_sent bigint, memory_bytes bigint, spilled_bytes bigint,
      findings text);

CREATE VIEW polar_px_tasks AS
SELECT * FROM pg_catalog.jsonb_to_recordset(
    NULLIF(pg_catalog.current_setting('px.polar_px_tasks', true), '')::pg_catalog.jsonb)
AS t (query_id bigint, stage integer, node text, state text, start_ms float8, duration_ms float8,
      rows bigint, bytes_sent bigint, memory_bytes bigint, spilled_bytes bigint);

CREATE VIEW polar_px_operators AS
SELECT * FROM pg_catalog.jsonb_to_recordset(
    NULLIF(pg_catalog.current_setting('px.polar_px_operators', true), '')::pg_catalog.jsonb)
AS t (query_id bigint, stage integer, operator_id integer, depth integer, operator text,
      estimated_rows bigint, rows bigint, cache_blocks bigint, replica_blocks bigint,
      primary_blocks bigint, skipped_blocks bigint, memory_bytes bigint, spilled_bytes bigint,
      findings text);

CREATE VIEW polar_px_cache AS
SELECT node, datname, relid,
       CASE WHEN datname = pg_catalog.current_database() THEN relid::pg_catalog.regclass END AS relation,
       columns, blocks, bytes
FROM pg_catalog.jsonb_to_recordset(
    NULLIF(pg_catalog.current_setting('px.polar_px_cache', true), '')::pg_catalog.jsonb)
AS t (node text, datname text, relid oid, columns integer, blocks bigint, bytes bigint);
