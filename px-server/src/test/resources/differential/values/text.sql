CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE w (id int, word text COLLATE "en-US-x-icu", folded text COLLATE any_case, raw text COLLATE "C", padded char(6), line text);
INSERT INTO w
SELECT g, (ARRAY['apple', 'Apple', 'Äpfel', 'Straße', 'İstanbul', 'Zebra', '_under', 'a b', NULL])[1 + g % 9],
       (ARRAY['tea', 'TEA', 'thé', U&'the\0301'])[1 + g % 4],
       (ARRAY['z', 'Z', 'é', U&'\FF5E', U&'\+01F600', U&'a\+01F600b', '', NULL])[1 + g % 8],
       (ARRAY['ab', ' ab', 'abcdef', '', E'ab\t', 'é', NULL])[1 + g % 7],
       (ARRAY['50% off', 'a_b', 'aéb', 'a\b', E'a\nb', 'the cat, the hat'])[1 + g % 6] || g
FROM generate_series(1, 2500) g;
ANALYZE w;

-- Characters are code points, whatever their length in UTF-8 or UTF-16.
-- route: engine
SELECT id, length(raw), substr(raw, 2, 1), left(line, -2), right(raw, 1), reverse(raw), position('b' IN line),
       lpad(raw, 4, 'é*'), split_part(line, ' ', -1), replace(line, 'the', raw), md5(line), concat_ws('/', raw, id, word),
       upper(raw), raw < U&'\FFFD'
FROM w;

-- route: engine
SELECT count(*) FILTER (WHERE line LIKE '%\%%'), count(*) FILTER (WHERE line LIKE 'a\_b%'),
       count(*) FILTER (WHERE line LIKE 'a_b%'), count(*) FILTER (WHERE line LIKE 'a\\b%'),
       count(*) FILTER (WHERE line NOT LIKE '%the%at%7'), count(*) FILTER (WHERE line LIKE '50#%%' ESCAPE '#'),
       count(*) FILTER (WHERE raw LIKE '_'), count(*) FILTER (WHERE line LIKE '%' || raw || '%')
FROM w;

-- Padding is ignored by equality, length and the cast to text, and kept by output and LIKE.
-- route: engine
SELECT id, padded, length(padded), octet_length(padded), padded || '|', padded = 'ab ', padded IN ('ab', ''),
       padded LIKE 'ab', padded LIKE 'ab %', line::char(4), line::varchar(3)
FROM w;

-- Order, case and regular expressions under other collations are PostgreSQL's to compute.
SELECT id, upper(word), lower(word), word ILIKE 'ä%', word BETWEEN 'a' AND 'b', least(word, 'b'), line ~ '\ycat\y' FROM w;
SELECT upper(word) || count(*), min(word) < 'b' FROM w GROUP BY word;
SELECT count(*) FILTER (WHERE folded = 'Tea'), count(*) FILTER (WHERE folded IN ('THÉ', 'x')) FROM w;
