-- What CREATE EXTENSION polar_monitor installs when it is sent through px.
-- Just before a statement that names one of these views, px puts the view's rows into the setting
-- px.<view>. Without px the views are empty, so a database that has them dumps and restores anywhere.
-- px comments each view and grants SELECT on it to PUBLIC.

CREATE VIEW polar_cluster_info AS
SELECT * FROM pg_catalog.jsonb_to_recordset(
    NULLIF(pg_catalog.current_setting('px.polar_cluster_info', true), '')::pg_catalog.jsonb)
AS node (name text, host text, port integer, slot_name text, type text, state text, px_node boolean,
         lag_bytes bigint, workers integer, cpu real);
