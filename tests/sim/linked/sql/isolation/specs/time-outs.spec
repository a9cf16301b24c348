# Time-outs end a wait. (*) makes the report the same however soon they do.

setup
{
  CREATE TABLE seats (id int PRIMARY KEY);
  INSERT INTO seats VALUES (1);
}

teardown { DROP TABLE seats; }

session holder
setup { BEGIN; DELETE FROM seats; }
step nap { SELECT pg_sleep(0.6); }
teardown { ROLLBACK; }

session waiter
setup { RESET ALL; }
step short_lock { SET lock_timeout = '10ms'; SET statement_timeout = '10s'; }
step short_statement { SET lock_timeout = '10s'; SET statement_timeout = 200; }
step patient { SELECT set_config('lock_timeout', '500', false); }
step insert { INSERT INTO seats VALUES (1); }

permutation short_lock insert(*)
permutation short_statement insert(*)
permutation patient insert nap
