-- Which function, operator, cast and collation a query means.
CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
CREATE DOMAIN code AS varchar(4);
CREATE DOMAIN positive AS numeric(6, 2) CHECK (VALUE > 0);
CREATE TYPE pair AS (a int, b text);
CREATE TABLE t (
    id int PRIMARY KEY, s smallint, b bigint, n numeric(7, 2), r real, f float8, x text, c text COLLATE "C",
    v varchar(8), p char(4), nm name, d date, ts timestamp, tz timestamptz, iv interval, m mood, cd code,
    po positive, ok boolean, ints int[], words varchar[], doc jsonb, addr inet, pr pair, span int4range, bits bit(3));
INSERT INTO t
SELECT g, nullif(g % 5, 4), g * 10000000000, g * 1.25 - 5, g / 4.0, g / 8.0, (ARRAY['a', 'B', 'é', 'a ', NULL])[1 + g % 5],
       (ARRAY['a', 'B', 'é'])[1 + g % 3], (ARRAY['a', 'a ', 'B', NULL])[1 + g % 4], (ARRAY['a', 'B', NULL])[1 + g % 3],
       'n' || g % 3, date '2024-01-29' + g, timestamp '2024-03-09 20:00' + g * interval '1 hour',
       timestamptz '2024-01-30 00:00+00' + g * interval '13 hours', g * interval '7 hours',
       (enum_range(NULL::mood))[1 + g % 4], 'k' || g % 2, g, g % 3 = nullif(g % 4, 3),
       CASE WHEN g % 6 > 0 THEN ARRAY[g, g % 3, NULL] END, ARRAY['a', 'w' || g % 2],
       jsonb_build_object('k', g % 3, 'o', jsonb_build_object('i', g)), ('10.0.0.' || g % 4)::inet,
       CASE g % 4 WHEN 0 THEN NULL WHEN 1 THEN (NULL, NULL)::pair WHEN 2 THEN (g, NULL)::pair ELSE (g, 'x')::pair END,
       int4range(g, g + 3), (g % 8)::bit(3)
FROM generate_series(1, 24) g;

-- Literals and the types that they take.
SELECT id, 2147483647, 2147483648, -2147483648, 9223372036854775808, 1e3, 1.50e-2, .5, 5., -0.0, 007, 'a', NULL, true,
       b'101', x'f', E'a\tb', $$'$$, U&'\00e9', n'a ' FROM t WHERE id = '1';
SELECT id FROM t WHERE s = ' 2 ' OR b = '30000000000' OR n = '0.00' OR r = '2.5' OR ok = 'yes' OR m = 'glad' OR d = 'Feb 3, 2024';
SELECT id, s + s, s + id, s + b, s + n, s + r, n + r, r + r, r + f, id / 2, id / 2.0, id ^ 2, n ^ 2, n % 2, -s, @ n, |/ f FROM t;
SELECT id, r = 0.25, r < id, f = n, b > n, s = b, d = ts, d < tz, ts >= tz, tz > date '2024-02-05', tz < timestamp '2024-02-05 03:00' FROM t;
SELECT id, round(id), round(n), trunc(n), round(f), floor(s), abs(s), power(s, 2), sqrt(id), log(po), mod(b, 7), sign(n) FROM t;
SELECT id, d + 1, 1 + d, d - d, d - '2024-01-01', d + iv, iv + d, ts - '2024-01-01', tz + '1 day', iv * 2, 2 * iv, d + time '10:00' FROM t;
SELECT id, date_part('dow', d), extract(dow FROM d), date_trunc('month', d), extract('Hour' FROM tz), tz AT TIME ZONE 'Asia/Tokyo',
       (d, d + 2) OVERLAPS (date '2024-02-03', interval '2 days') FROM t;
SELECT id, iv + interval '3' month, interval '1 2:03:04.567' day to second(1), interval '90' minute, interval(0) '1.6 s', iv::interval day FROM t;
SELECT id, x || id, id || x, x || ok, x || p, p || p, v || 'z', x || m, x || d, x || n, x || addr, ints || id, id || ints, words || 'q'::varchar FROM t;
SELECT id, p = 'a  ', v = 'a ', p = v, p = x, x = v, nm = x, nm = 'n1', nm < 'n2', cd = 'k1', p LIKE 'a%', p IN ('a ', 'B'), v IN ('a', 'B') FROM t;

-- Casts.
SELECT id, x::char, x::varchar(1), p::text, p::varchar, v::char(3), id::text, id::varchar(1), n::int, n::numeric(4, 1), n::numeric(3, -1),
       f::numeric(5, 1), id::numeric(6, 2), id::bool, ok::int, ok::text, tz::date, ts::timestamp(0), ts::time, d::timestamptz, m::text,
       id::text::bigint, 'ok'::text::mood, x::code, id::bit(4), bits::int, addr::text, nm::text, x::name, ints::text, ints::numeric[] FROM t;
SELECT id, date(ts), text(id), int8(id), float8(n), bool(s::int), int4('5'), code(x), char 'abc', 'abc'::char, decimal '1.10' FROM t;
-- route: primary
SELECT id::positive FROM t;

CREATE DOMAIN bytewise AS text COLLATE "C";
-- route: primary
SELECT x::bytewise < 'B' FROM t;

-- One type for several values.
SELECT id, CASE WHEN ok THEN s ELSE n END, CASE s WHEN 1 THEN 'one' WHEN '2' THEN v END, CASE WHEN ok THEN v ELSE p END,
       CASE WHEN ok THEN p ELSE v END, CASE WHEN ok THEN d ELSE tz END, CASE 'a' WHEN x THEN 1 END, coalesce(s, r), coalesce(NULL, NULL),
       coalesce(m, 'ok'), greatest(s, n, 2), least(x, v, 'b'), nullif(s, 1), nullif(s, 1.0), nullif(v, 'a'), nullif(1, s), nullif(po, 2) FROM t;
SELECT id, s IN (1, 2.0), s IN (1, NULL), s NOT IN (1, NULL), s NOT IN (1, id), r IN (0.25, 0.1), r IN (0.25), 2 IN (s, id), 1 IN (1, 2),
       d IN ('2024-02-01', timestamp '2024-02-02'), tz IN (date '2024-02-12', date '2024-02-13'), m IN ('sad', 'ok'), addr IN ('10.0.0.1', '10.0.0.2') FROM t;
SELECT id, s = ANY ('{1,NULL}'), s <> ALL ('{1,2}'), s = ANY ('{}'), s <> ALL ('{}'), s = ANY (NULL::int[]), s = ANY (ARRAY[[1], [3]]),
       s > ANY (ints), 2 = ALL (ints), 'w1' = ANY (words), v = ANY ('{a,"B"}'::varchar[]), p = ANY ('{"a "}'), x LIKE ANY (ARRAY['a%', 'é']),
       d = ANY (ARRAY[date '2024-02-01' + 1]), f = ANY ('{0.125,NaN}'), ok = ANY ('{t}'), m = ANY ('{sad}') FROM t;

-- Tests and rows.
SELECT id, ok IS TRUE, ok IS NOT TRUE, ok IS FALSE, ok IS NOT FALSE, ok IS UNKNOWN, s IS DISTINCT FROM 1, s IS NOT DISTINCT FROM NULL,
       d IS DISTINCT FROM tz, s BETWEEN SYMMETRIC 3 AND 1, s NOT BETWEEN SYMMETRIC id AND 1, x ILIKE 'É', c ILIKE 'É', v NOT ILIKE 'b%', p ILIKE 'A', x SIMILAR TO '(a|B)%', x LIKE 'a!%' ESCAPE '!' FROM t;
SELECT id, (s, x) = (1, 'B'), (s, x) <> (1, 'B'), (s, id) < (2, 10), (s, v, id) >= (1, 'a', 9), (s, x) IN ((1, 'B'), (2, NULL)),
       (s, x) IS NULL, (s, v) IS NOT NULL, (s, v) IS DISTINCT FROM (NULL, 'a'), pr IS NULL, pr IS NOT NULL, pr IS DISTINCT FROM NULL, (pr).b FROM t;

-- Variadic, named, default and polymorphic arguments.
SELECT id, concat(x, id, NULL, ok), concat_ws('-', VARIADIC words), format('%s %L', id, x), num_nulls(s, x), jsonb_extract_path_text(doc, 'o', 'i'),
       make_interval(days => id, hours => 2), jsonb_set(doc, '{k}', '9'), lpad(x, 3), substring(x FOR 1), trim(BOTH 'a' FROM x), position('a' IN v) FROM t;
SELECT id, ints[2], ints[1:2], ints[:1], ARRAY[s, n], ARRAY[ints[1], NULL], ARRAY[]::text[], ARRAY[x, '1']::varchar(1)[], array_length(words, 1),
       array_append(ints, 1.5), ints @> '{1}', lower(span), span @> 5, doc -> 'k', doc ->> 'k', doc #> '{o,i}', doc = '{}', doc['o']['i'], ints > '{3}', enum_smaller(m, 'ok') FROM t;
SELECT addr, count(*), max(ints), min(m), sum(po), sum(r), avg(s), bool_or(ok) FROM t GROUP BY addr ORDER BY addr DESC;

-- Collations.
SELECT id, x < 'B', c < 'B', x < c, x COLLATE "C" < 'B', x < 'B' COLLATE "C", lower(x) < c, upper(c), upper(c COLLATE "und-x-icu"),
       x || c < 'aa', coalesce(x, c) > 'B', greatest(x, c), p = 'a  ' COLLATE "C", c::varchar < 'B', nm::text > 'N', words[1] < 'B' FROM t;
SELECT min(x), min(c), min(x COLLATE "C"), max(c COLLATE "und-x-icu"), string_agg(x, '' ORDER BY x COLLATE "C") FROM t;
SELECT x FROM t UNION SELECT c FROM t ORDER BY 1;
SELECT k FROM (SELECT x COLLATE "C" AS k FROM t) s ORDER BY k USING >;

-- What the client's session decides is evaluated there.
SELECT id, current_user, current_schema, current_setting('TimeZone'), d < current_date, tz < now(), d < 'today' FROM t WHERE id < 3;
SET DateStyle = 'ISO, DMY';
SET IntervalStyle = sql_standard;
SET extra_float_digits = 0;
SELECT id, iv + '-1 2:00', f + 0.1::float8 / 3 = f + 0.03333333333333333 FROM t WHERE d > '03/02/2024';
RESET IntervalStyle;
RESET extra_float_digits;

-- Only built-in text search configurations mean the same on a replica.
CREATE TEXT SEARCH CONFIGURATION mine (COPY = simple);
SELECT id, to_tsvector('english', x || ' cats') FROM t;
-- route: primary
SELECT id, to_tsvector('mine', x || ' cats') FROM t;
-- route: primary
SELECT id, to_tsvector((CASE WHEN ok THEN 'mine' ELSE 'simple' END)::text::regconfig, x) FROM t;

-- The search path chooses between built-in functions and users' own.
CREATE FUNCTION public.length(int) RETURNS int LANGUAGE sql IMMUTABLE RETURN 7;
CREATE FUNCTION public.upper(text) RETURNS text LANGUAGE sql IMMUTABLE RETURN 'mine';
CREATE FUNCTION public.same(code, code) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN true;
SELECT length(x), upper(x) FROM t;
-- route: primary
SELECT length(id) FROM t;
SET search_path = public, pg_catalog;
-- route: primary
SELECT upper(x) FROM t;
SELECT pg_catalog.upper(x) FROM t;
RESET search_path;
CREATE OPERATOR public.= (LEFTARG = code, RIGHTARG = code, FUNCTION = same);
SELECT id FROM t WHERE v = 'a';
-- route: primary
SELECT id FROM t WHERE v = 'a' AND cd = 'zz';
-- route: primary
SELECT pg_typeof(po)::text FROM t;
