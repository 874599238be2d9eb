-- ONLY leaves out a parent's heirs, and leaves nothing of a partitioned table.
SELECT (SELECT sum(amount) FROM ancestor) AS family, (SELECT sum(amount) FROM ONLY ancestor) AS alone,
       count(*), count(p.id)
FROM descendant d LEFT JOIN ONLY parted p ON p.id = d.id;
