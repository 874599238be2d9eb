-- DDL does not wait for ever behind a PX query, even one whose client has stopped reading.
CREATE TABLE t1 AS SELECT id, id % 10 AS kind FROM generate_series(1, 10000) AS id;
ANALYZE t1;
SET polar_enable_px = on;
SET polar_px_wait_lock_timeout = '500ms';

-- The reader takes one line of a hundred million, and runs DDL from another session before it goes on.
\setenv PGDATABASE :DBNAME
\setenv PGOPTIONS '-c lock_timeout=30s'
COPY (SELECT a.id, b.id FROM t1 a, t1 b) TO STDOUT \g |read line; psql -X -c 'ALTER TABLE t1 ADD note text'; cat >/dev/null
DROP TABLE t1;
