-- The least and the greatest interval are the infinities from PostgreSQL 17 on, and ordinary before.
CREATE TABLE spans (id int, span interval);
DO $$
BEGIN
  INSERT INTO spans VALUES (1, '-infinity'), (2, 'infinity');
EXCEPTION WHEN invalid_datetime_format THEN
  INSERT INTO spans VALUES (1, '-2147483648 months -2147483648 days -9223372036854775808 microseconds'),
                           (2, '2147483647 months 2147483647 days 9223372036854775807 microseconds');
END $$;
INSERT INTO spans VALUES (3, '1 day');

SELECT id, span, span::text, concat(span), span < '0' FROM spans;
SELECT min(span), max(span) FROM spans;
-- route: any
SELECT id, isfinite(span), ARRAY[span] FROM spans;
-- route: any
SELECT array_agg(span ORDER BY id) FROM spans;
SET IntervalStyle = iso_8601;
SELECT id, span FROM spans;
SET IntervalStyle = sql_standard;
SELECT id, span FROM spans;
SET IntervalStyle = postgres_verbose;
SELECT id, span FROM spans;
RESET IntervalStyle;
-- route: any
-- error: any
SELECT id, interval '-2147483648 months -2147483648 days -9223372036854775808 microseconds' FROM spans;
