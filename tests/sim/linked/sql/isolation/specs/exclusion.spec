# Overlapping stays, and constraints that wait for the commit.
setup
{
  CREATE TABLE rooms (id int PRIMARY KEY, rank int UNIQUE DEFERRABLE, code char(3), extra jsonb);
  CREATE TABLE stays (room int REFERENCES rooms DEFERRABLE INITIALLY DEFERRED, nights daterange,
    EXCLUDE USING gist (nights WITH &&));
  INSERT INTO rooms VALUES (1, 1, 'a', '[1.50,true]'), (2, 2, 'b', NULL);
}
teardown { DROP TABLE stays, rooms; }

session ann
setup { BEGIN; }
step ann_books { INSERT INTO stays VALUES (1, daterange('2030-05-01', '2030-05-03', '[]')) RETURNING *; }
step ann_swaps { UPDATE rooms SET rank = 3 - rank RETURNING *; }
step ann_commits { COMMIT; }
step ann_gives_up { ROLLBACK; }

session bob
setup { BEGIN; }
step bob_books { INSERT INTO stays VALUES (3, '[2030-05-03,2030-05-05)'); }
step bob_tries { INSERT INTO stays VALUES (2, '[2030-05-03,)') ON CONFLICT DO NOTHING RETURNING *; }
step bob_hurries { SET CONSTRAINTS ALL IMMEDIATE; }
step bob_commits { COMMIT; }

permutation ann_books bob_books ann_swaps ann_commits bob_commits
permutation ann_books bob_books ann_gives_up bob_commits
permutation ann_books bob_tries ann_commits bob_commits
permutation bob_books bob_hurries ann_books ann_commits bob_commits
