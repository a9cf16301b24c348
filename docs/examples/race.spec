setup
{
  CREATE TABLE seats (id int PRIMARY KEY, sold boolean NOT NULL DEFAULT false);
  CREATE TABLE bookings (seat int REFERENCES seats, buyer text);
  INSERT INTO seats VALUES (1);
}
teardown { DROP TABLE bookings, seats; }

session ann
setup { BEGIN; }
step ann_books { INSERT INTO bookings SELECT id, 'ann' FROM seats WHERE id = 1 AND NOT sold; }
step ann_marks { UPDATE seats SET sold = true WHERE id = 1; }
step ann_commits { COMMIT; }

session bob
setup { BEGIN; }
step bob_books { INSERT INTO bookings SELECT id, 'bob' FROM seats WHERE id = 1 AND NOT sold; }
step bob_marks { UPDATE seats SET sold = true WHERE id = 1; }
step bob_commits { COMMIT; }
