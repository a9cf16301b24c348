SELECT s.c, count(b.id) FILTER (WHERE k), string_agg(c, ',' ORDER BY n DESC) FROM s LEFT JOIN b ON b.s = s.id GROUP BY s.id HAVING sum(n) > 0 ORDER BY 2 DESC NULLS LAST LIMIT $1 OFFSET 0
SELECT DISTINCT id, row_number() OVER (PARTITION BY n ORDER BY t) FROM s JOIN b USING (id) UNION ALL VALUES (1, 2)
SELECT min(id), max(c) FROM s WHERE id BETWEEN 1 AND 3 AND (n, id) < (2, 2) OR c NOT IN ('a', $4)
SELECT g, (SELECT n FROM s WHERE id = g), EXISTS (SELECT * FROM b RIGHT JOIN s x ON k WHERE x.id = g) FROM generate_series(1, 3) g
