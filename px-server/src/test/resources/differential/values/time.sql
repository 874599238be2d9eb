-- default route: engine
CREATE TABLE m (id int, instant timestamptz, wall timestamp, day date, span interval, zone text);
INSERT INTO m
SELECT g, (ARRAY['2024-03-09 05:00+00', '2024-11-02 04:00+00', '1937-06-29 12:00+00']::timestamptz[])[1 + g % 3] + g / 3 % 144 * interval '30 min',
       (ARRAY['2024-03-10 02:30', '2024-11-03 01:30', '1880-06-01 12:00', '0001-12-31 23:00 BC', 'infinity', '1999-12-31 23:59:59.5', NULL]::timestamp[])[1 + g % 7],
       (ARRAY['2024-01-31', '2024-02-29', '2021-01-03', '2024-12-30', '0044-03-15 BC', '-infinity', '12345-06-07', NULL]::date[])[1 + g % 8],
       (ARRAY['1 mon', '30 days', '720 hours', '1 day', '24 hours', '-1 day +25:00', '1 year -0.5 sec', '0', NULL]::interval[])[1 + g % 9],
       (ARRAY['UTC', 'Europe/Amsterdam', 'Asia/Kathmandu', 'America/New_York', '+03'])[1 + g % 5]
FROM generate_series(1, 1500) g;
ANALYZE m;

-- Month ends clamp, and infinities stay.
SELECT id, day + span, day + 1, wall - span, day < wall, wall::date, date_trunc('week', wall),
       extract(year FROM day), extract(week FROM day), extract(epoch FROM wall), date_part('second', wall)
FROM m;

-- Intervals are equal when their lengths are, but keep their parts.
SELECT id, span, span = '30 days', span > '1 day', span IN ('1 day', '0'), -span, span * 1.5, span / 7, extract(epoch FROM span) FROM m;
SELECT count(DISTINCT span) FROM m;

-- Skipped and repeated wall-clock times, and the server's own rules for old ones.
SELECT id, instant AT TIME ZONE zone, wall AT TIME ZONE zone, date_trunc('day', instant, zone), instant AT TIME ZONE 'EST' FROM m;

SET TimeZone = 'America/New_York';
-- A day is 23 or 25 hours long when the clocks change.
SELECT id, instant, instant + span, instant::date, wall::timestamptz, day < instant, date_trunc('day', instant), date_trunc('hour', instant),
       extract(hour FROM instant), age(instant, timestamptz '2023-01-31'), instant - timestamptz '2024-01-01',
       to_char(instant, 'Dy DD Mon YYYY HH12:MI AM'), instant::text
FROM m;

-- A text for each day: more days than are remembered, and those that only PostgreSQL prints.
SELECT id, to_char(instant, 'Dy YYYY-MM-DD'), to_char(day, 'YYYY-MM'), to_char(wall, 'Q "of" YYYY'), to_char(instant, 'YYYY "MI"') FROM m;
SELECT to_char(timestamp '1900-01-01' + (id * 15 + n) * interval '25 hours', 'YYYY-MM'), count(*) FROM m, generate_series(1, 15) n GROUP BY 1;

SET IntervalStyle = iso_8601;
SELECT id, span, span::text FROM m;

-- The abbreviation MSK meant four hours east, not three, until that night.
SELECT t AT TIME ZONE 'MSK', t AT TIME ZONE 'UTC' AT TIME ZONE 'MSK'
FROM (SELECT timestamp '2014-10-23' + id * interval '5 min' FROM m) s (t);
