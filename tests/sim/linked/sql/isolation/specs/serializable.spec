# Two buyers each count the bookings and add one, while a report reads them.
setup
{
  CREATE TABLE shows (id int PRIMARY KEY, open boolean);
  CREATE TABLE bookings (show int, price numeric(6, 2));
  INSERT INTO shows VALUES (1, true);
}
teardown { DROP TABLE bookings, shows; }

session ann
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step ann_books { INSERT INTO bookings SELECT 1, 49.9 WHERE NOT EXISTS (SELECT 1 FROM bookings); }
step ann_looks { SELECT open FROM shows WHERE id = 1; }
step ann_commits { COMMIT; }

session bob
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step bob_books { INSERT INTO bookings SELECT 1, 20 WHERE NOT EXISTS (SELECT 1 FROM bookings); }
step bob_closes { UPDATE shows SET open = false WHERE id = 1; }
step bob_commits { COMMIT; }

session report
step reads { BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY; SELECT sum(price) FROM bookings; }
step waits { BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY DEFERRABLE; SELECT sum(price) FROM bookings; }
step writes { DELETE FROM bookings; }
step ends { COMMIT; }

permutation ann_books bob_books ann_commits bob_commits
permutation ann_books bob_books bob_commits ann_looks ann_commits
permutation ann_books ann_commits bob_books bob_commits reads writes ends
permutation ann_looks bob_closes bob_commits reads ends ann_books ann_commits
permutation ann_looks bob_closes bob_commits waits ann_books ann_commits ends
