-- Lets the workers read one schema of this database, in place of pg_read_all_data. Use it where those
-- who can create tables are not trusted. Queries on any other table stay on the primary.
--
--   psql -d postgres -v read_all=off -f sql/roles.sql
--   psql -d shop -v schema=public -f sql/grant-schema.sql
--
-- It covers the schema's tables, and those that their present owners and the schema's owner add later.
\set ON_ERROR_STOP on
BEGIN;
GRANT USAGE ON SCHEMA :"schema" TO px_worker;
GRANT SELECT ON ALL TABLES IN SCHEMA :"schema" TO px_worker;

SELECT pg_catalog.format(
    'ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA %I GRANT SELECT ON TABLES TO px_worker',
    owner::pg_catalog.regrole, :'schema')
FROM (SELECT relowner FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
      WHERE nspname = :'schema'
      UNION
      SELECT CASE WHEN nspowner = 'pg_database_owner'::pg_catalog.regrole THEN datdba ELSE nspowner END
      FROM pg_catalog.pg_namespace, pg_catalog.pg_database
      WHERE nspname = :'schema' AND datname = pg_catalog.current_database()) AS owners (owner)
\gexec
COMMIT;
