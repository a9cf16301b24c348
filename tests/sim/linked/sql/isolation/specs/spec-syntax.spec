# Every part of the file format, and the ways in which results and notices are printed.

setup { CREATE TABLE notes (id int PRIMARY KEY, "Text" text); SELECT 'hidden'; SELECT 'last' AS shown; }
setup { INSERT INTO notes VALUES (1, '1e5'), (2, NULL), (30, '-2') RETURNING *; SET lock_timeout = 0; }
teardown { DROP TABLE notes; SELECT 'done' AS teardown; }

session "first ""one"""   # A comment after a name.
setup { BEGIN; SELECT count(*) FROM notes; }
step "step" { SELECT * FROM notes; SELECT 'é' AS e, '' AS empty, true, -1, 'e1' WHERE true; SELECT 1 WHERE false }
step a$1 {
	UPDATE notes SET "Text" = 'x'
	WHERE id = 1;
  }
step empty { }
step broken { SELECT 1; SELEC 2; }
step failing { SELECT 1 AS first; SELECT 1 / 0; SELECT 3; }
step finish { COMMIT; COMMIT; }
teardown { ROLLBACK; }

session second
step change { UPDATE notes SET "Text" = 'y' WHERE id = 1; }
step warn { SET LOCAL lock_timeout = '1s'; }
step undone { DELETE FROM notes; SELECT nothing FROM notes; }
step look { SELECT n.id::text, (SELECT max(id) FROM notes), CASE WHEN true THEN 1 END, 1::bigint, coalesce("Text", '?') FROM notes n; }

permutation "step" empty undone look broken finish
permutation a$1 change failing finish look
permutation a$1(*) change finish(change) look
permutation empty(warn notices 1, *) look warn finish
