-- Names and values that would change the meaning of generated SQL if they were not quoted.
CREATE SCHEMA "s"".t; --";
CREATE TYPE "s"".t; --"."e'?" AS ENUM ('a''b', 'c\', '?', '$1', '{"x",y}');
CREATE TABLE "s"".t; --"."?{t}\'" AS
SELECT id AS "ctid ", id % 7 AS "select", (ARRAY['''); --', '\', '\''', '?', '$1', '{fn now()}', '%s', '"', E'\n\\.\n'])[1 + id % 9] AS "a""b?",
       (enum_range(NULL::"s"".t; --"."e'?"))[1 + id % 5] AS "$1 /*"
FROM generate_series(1, 4000) AS id;
ANALYZE "s"".t; --"."?{t}\'";

SELECT "a""b?", "$1 /*", sum("ctid ") FROM "s"".t; --"."?{t}\'" AS "x"" ?" GROUP BY 1, 2 ORDER BY 1, 2;

SELECT md5("a""b?" || '''); --\'), count(*) FROM "s"".t; --"."?{t}\'" WHERE "a""b?" ~ '^[?\\''{]' GROUP BY 1;

SELECT count(*) FROM "s"".t; --"."?{t}\'" WHERE "$1 /*" IN ('a''b', 'c\', '{"x",y}') AND "a""b?" <> ALL (ARRAY['"', '\', '$1']);

SELECT quote_ident(max("a""b?")) || '?$2', initcap(min("a""b?" || "select")) FROM "s"".t; --"."?{t}\'" GROUP BY "select";

SELECT count(*) FROM "s"".t; --"."?{t}\'" WHERE jsonb_build_object("a""b?", 1) @> '{"?": 1}' OR ('{"?": 1}'::jsonb ? "a""b?");

SET standard_conforming_strings = off;
SET escape_string_warning = off;
-- route: any
SELECT md5("a""b?" || '\\\'); --'), count(*) FROM "s"".t; --"."?{t}\'" WHERE "a""b?" <> '\\' GROUP BY 1;
