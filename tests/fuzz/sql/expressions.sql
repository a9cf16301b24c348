SELECT CASE n WHEN 1 THEN -n % 2 ELSE abs(n) / 1 END, coalesce(nullif(c, $2), 'x') || id, greatest(t, now() + $3 * 2), c ILIKE '_%', n IS DISTINCT FROM 1 FROM s
SELECT '2030-01-02 03:04:05.5+01'::timestamptz - interval '1 day 2 hours', '00000000-0000-4000-8000-000000000001'::uuid, 'yes'::boolean IS TRUE, make_interval(mins => 1)
SELECT lpad(left(c, 1), 3, '0'), substr(repeat(upper(c), 2), 1, 2), hashtext(concat(c, n)), extract(epoch FROM t)::bigint, id = ANY (ARRAY[1, 2]) FROM s
SELECT gen_random_uuid(), nextval('s_id_seq'), clock_timestamp(), set_config('lock_timeout', '1s', true), pg_sleep(0.1)
