-- Every partition, whatever the order of its columns, and pruning that must keep the default one.
SELECT 'all' AS which, bucket, count(*), sum(id), sum(amount) FROM parted GROUP BY bucket
UNION ALL
SELECT 'some', bucket, count(*), sum(id), sum(amount) FROM parted
WHERE bucket BETWEEN 5 AND 9 OR bucket IS NULL GROUP BY bucket
ORDER BY 1, 2;
