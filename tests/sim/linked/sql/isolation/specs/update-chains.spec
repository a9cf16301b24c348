# An advisory lock holds a reader back after it has taken its snapshot, so that it meets a row
# that has since been updated, and must follow the chain of versions.

setup
{
  CREATE TABLE seats (id int PRIMARY KEY, version int);
  INSERT INTO seats VALUES (1, 0), (2, 0);
}

teardown { DROP TABLE seats; }

session reader
setup { BEGIN; }
step key_share { SELECT * FROM seats WHERE pg_advisory_xact_lock(0) IS NOT NULL AND id = 1 FOR KEY SHARE; }
step nowait { SELECT * FROM seats WHERE pg_advisory_xact_lock(0) IS NOT NULL FOR UPDATE NOWAIT; }
step skip { SELECT * FROM seats WHERE pg_advisory_xact_lock(0) IS NOT NULL ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED; }
teardown { COMMIT; }

session writer
setup { SELECT pg_advisory_lock(0); }
step begin { BEGIN; }
step bump { UPDATE seats SET version = version + 1 WHERE id = 1; }
step rekey { UPDATE seats SET id = 3 WHERE id = 1; }
step remove { DELETE FROM seats WHERE id = 1; }
step release { SELECT pg_advisory_unlock(0); }
step release_all { SELECT pg_advisory_unlock_all(); SELECT pg_advisory_unlock(0); }
step commit { COMMIT; }
step rollback { ROLLBACK; }

permutation key_share begin bump bump release commit
permutation key_share begin bump rekey release commit
permutation key_share begin bump remove release rollback
permutation key_share bump remove release_all
permutation nowait bump begin bump release commit
permutation skip bump begin bump release commit
permutation skip bump bump release
