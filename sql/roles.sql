-- Creates the two roles that px logs in as. Neither is a superuser. Run it as a superuser on the
-- primary, in the database that the coordinator's primary_url names. Running it again is harmless.
--
--   PX_COORDINATOR_PASSWORD=... PX_WORKER_PASSWORD=... psql -d postgres -f sql/roles.sql
--
-- Without those variables it asks for the passwords. With -v read_all=off the workers' role may read
-- nothing until sql/grant-schema.sql lets it.
\set ON_ERROR_STOP on
\if :{?read_all}
\else
  \set read_all on
\endif
\getenv coordinator_password PX_COORDINATOR_PASSWORD
\getenv worker_password PX_WORKER_PASSWORD

BEGIN;
SET LOCAL client_min_messages = error;
SET LOCAL password_encryption = 'scram-sha-256';
SET LOCAL log_statement = none;
SET LOCAL log_min_duration_statement = -1;

SELECT pg_catalog.format('CREATE ROLE %I', name)
FROM (VALUES ('px_coordinator'), ('px_worker')) AS wanted (name)
WHERE pg_catalog.to_regrole(name) IS NULL
\gexec

-- The coordinator streams WAL, watches locks and replicas, checks clients' passwords, and reads what
-- ALTER SYSTEM has set.
ALTER ROLE px_coordinator LOGIN REPLICATION;
GRANT pg_monitor TO px_coordinator;
GRANT SELECT (rolname, rolpassword, rolvaliduntil, rolcanlogin) ON pg_catalog.pg_authid
    TO px_coordinator;
GRANT EXECUTE ON FUNCTION pg_catalog.pg_show_all_file_settings() TO px_coordinator;

-- The workers only read. px checks each client's own privileges before they do.
ALTER ROLE px_worker LOGIN;
ALTER ROLE px_worker SET default_transaction_read_only = on;
\if :read_all
  GRANT pg_read_all_data TO px_worker;
\else
  REVOKE pg_read_all_data FROM px_worker;
\endif

\if :{?coordinator_password}
  ALTER ROLE px_coordinator PASSWORD :'coordinator_password';
\else
  \password px_coordinator
\endif
\if :{?worker_password}
  ALTER ROLE px_worker PASSWORD :'worker_password';
\else
  \password px_worker
\endif

-- Roles may keep defaults for themselves and their databases, as with PostgreSQL's own settings.
-- polar_px_max_workers_number is left out: its stored values are the administrators' ceiling.
GRANT SET ON PARAMETER
    px.polar_enable_px,
    px.polar_px_nodes,
    px.polar_px_dop_per_node,
    px.polar_px_enable_check_workers,
    px.polar_px_wait_lock_timeout,
    px.polar_px_use_primary,
    px.polar_px_min_pg_plan_cost,
    px.polar_px_optimizer_trace_fallback,
    px.polar_px_workers_policy,
    px.polar_px_max_queuing_time,
    px.polar_px_max_replay_wait,
    px.polar_px_use_cache,
    pg_hint_plan.enable_hint
TO PUBLIC;
COMMIT;
