# One who holds a lock does not queue behind those who wait for it. A waiter that blocks others
# only by its place in a queue is moved, and no deadlock is declared.

setup
{
  CREATE TABLE seats (id int PRIMARY KEY, version int);
  INSERT INTO seats VALUES (1, 0);
}

teardown { DROP TABLE seats; }

session a
setup { BEGIN; SET deadlock_timeout = '10s'; }
step a_share { SELECT * FROM seats FOR SHARE; }
step a_lock { SELECT * FROM seats FOR UPDATE; }
step a_shared_1 { SELECT pg_advisory_xact_lock_shared(1); }
step a_2 { SELECT pg_advisory_xact_lock(2); }
step a_commit { COMMIT; }

session b
setup { BEGIN; SET deadlock_timeout = '10s'; }
step b_update { UPDATE seats SET version = version + 1 RETURNING version; }
step b_1 { SELECT pg_advisory_xact_lock(1); }
step b_commit { COMMIT; }

session c
setup { BEGIN; SET deadlock_timeout = '500ms'; }
step c_key_share { SELECT * FROM seats FOR KEY SHARE; }
step c_savepoint { SAVEPOINT p; }
step c_lock { SELECT * FROM seats FOR UPDATE; }
step c_undo { ROLLBACK TO p; }
step c_2 { SELECT pg_advisory_xact_lock(2); }
step c_shared_1 { SELECT pg_advisory_xact_lock_shared(1); }
step c_commit { COMMIT; }

permutation a_share b_update a_lock a_commit b_commit c_commit
permutation a_share c_key_share c_savepoint c_lock a_commit b_update c_undo b_commit c_commit
permutation a_shared_1 c_2 b_1 a_2 c_shared_1(*) c_commit a_commit b_commit
