-- A cached expression must not outlive the collation or the type that it names.
CREATE TABLE w (t text);
INSERT INTO w VALUES ('ri'), ('gi');
CREATE COLLATION mine (provider = icu, locale = 'en-US');
CREATE TYPE colour AS ENUM ('r', 'g');
SELECT upper(t COLLATE mine), ARRAY[CASE WHEN t ~ 'r' THEN 'r'::colour ELSE 'g' END] > '{r}' FROM w;
DROP COLLATION mine;
DROP TYPE colour;
CREATE COLLATION mine (provider = icu, locale = 'tr');
CREATE TYPE colour AS ENUM ('g', 'r');
SELECT upper(t COLLATE mine), ARRAY[CASE WHEN t ~ 'r' THEN 'r'::colour ELSE 'g' END] > '{r}' FROM w;
