-- Removes all that px and its scripts installed. Stop px, then run this as a superuser directly on the
-- primary, once in each database. The run that leaves the service roles no privileges drops them.
--
--   psql -At -c 'SELECT datname FROM pg_database WHERE datallowconn' |
--     while read -r name; do PGDATABASE="$name" psql -f sql/uninstall.sql; done
--
-- It stops, changing nothing in that database, if a view of yours is built on one of polar_monitor.
\set ON_ERROR_STOP on
SET search_path = pg_catalog, pg_temp;
BEGIN;

SELECT 'DROP VIEW ' || string_agg(objoid::regclass::text, ', ') FROM pg_description
WHERE classoid = 'pg_class'::regclass AND description = 'polar_monitor: px supplies the rows of this view'
\gexec

SELECT format('DROP POLICY px_workers ON %s', polrelid::regclass) FROM pg_policy
WHERE polname = 'px_workers' AND NOT polpermissive
\gexec

SELECT format('ALTER ROLE %s %s RESET %s',
              CASE setrole WHEN 0 THEN 'ALL' ELSE setrole::regrole::text END,
              (SELECT format('IN DATABASE %I', datname) FROM pg_database WHERE oid = setdatabase),
              split_part(item, '=', 1))
FROM pg_db_role_setting, unnest(setconfig) AS item
WHERE item ~ '^px\.polar_\w+='
\gexec

SELECT format('REVOKE ALL ON PARAMETER %s FROM PUBLIC', parname) FROM pg_parameter_acl
WHERE parname ~ '^px\.polar_\w+$' OR parname = 'pg_hint_plan.enable_hint'
\gexec

DO $$
DECLARE
    service name;
BEGIN
    FOR service IN SELECT rolname FROM pg_roles WHERE rolname IN ('px_coordinator', 'px_worker') LOOP
        -- The roles should own nothing; if they do, that is kept.
        EXECUTE format('REASSIGN OWNED BY %I TO CURRENT_USER', service);
        EXECUTE format('DROP OWNED BY %I', service);
        BEGIN
            EXECUTE format('DROP ROLE %I', service);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            RAISE NOTICE 'role % still has privileges in another database; run this there too', service;
        END;
    END LOOP;
END $$;
COMMIT;

-- Before PostgreSQL 17, ALTER SYSTEM takes only a name that the session has heard of.
SELECT DISTINCT format('RESET %s', name), format('ALTER SYSTEM RESET %s', name) FROM pg_file_settings
WHERE name ~ '^px\.polar_\w+$'
\gexec
SELECT pg_reload_conf() AS reloaded \gset
