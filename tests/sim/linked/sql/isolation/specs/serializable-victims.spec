# One insert conflicts with two readers. Whoever scanned first is judged first, and both must go.
setup
{
  CREATE TABLE seats (id int PRIMARY KEY, zone text, price int);
  CREATE TABLE notes (n int);
  INSERT INTO seats VALUES (1, 'stalls', 50), (2, 'circle', 30);
}
teardown { DROP TABLE seats, notes; }

session ann
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step ann_starts { SELECT 1 AS one; }
step ann_scans { SELECT id FROM seats WHERE zone = 'stalls'; }
step ann_notes { INSERT INTO notes VALUES (1); }
step ann_commits { COMMIT; }

session bob
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step bob_prices { UPDATE seats SET price = 20 WHERE zone = 'circle'; }
step bob_commits { COMMIT; }

session cat
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step cat_adds { SELECT n FROM notes; INSERT INTO seats VALUES (3, 'circle', 30); }
step cat_commits { COMMIT; }

permutation ann_starts bob_prices ann_scans cat_adds ann_notes cat_commits ann_commits bob_commits
