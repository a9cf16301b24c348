# Names, defaults and errors that come from DDL.

setup
{
  CREATE SEQUENCE numbers START 10 INCREMENT 5;
  CREATE TABLE tickets (
    id int GENERATED ALWAYS AS IDENTITY (START WITH 7) PRIMARY KEY,
    number bigint DEFAULT nextval('numbers') CHECK (number > 0) CHECK (number < 99),
    code varchar(2),
    valid_for interval DEFAULT '90 min',
    issued timestamptz DEFAULT '2030-01-02T03:04:05.60-05:30',
    CHECK (id < number));
  INSERT INTO tickets (code) VALUES ('a '), ('b      ');
  ALTER TABLE tickets ADD COLUMN parent int REFERENCES tickets, ADD UNIQUE (code, parent);
  CREATE UNIQUE INDEX ON tickets (lower(code));
}

teardown { DROP TABLE tickets; DROP SEQUENCE numbers; }

session only
step look { SELECT *, issued - '2029-12-30 12:00' AS age, -valid_for / 4 AS back FROM tickets; }
step identity { INSERT INTO tickets (id) VALUES (1); }
step identity_update { UPDATE tickets SET id = 1; }
step second_check { UPDATE tickets SET number = 100; }
step table_check { UPDATE tickets SET number = 1; }
step too_long { UPDATE tickets SET code = 'abc' WHERE false; }
step same_code { INSERT INTO tickets (code) VALUES ('A '); }
step upsert { INSERT INTO tickets (code) VALUES ('A '), ('c') ON CONFLICT (lower(code)) DO UPDATE SET parent = 8 RETURNING id, number, parent; }
step orphan { DELETE FROM tickets WHERE id = 8; }
step no_arbiter { INSERT INTO tickets DEFAULT VALUES ON CONFLICT (number) DO NOTHING; }
step ungrouped { SELECT code, count(*) FROM tickets; }
step bad_number { SELECT * FROM tickets WHERE id = 'x'; }
step negative_limit { SELECT 1 LIMIT -1; }
step missing { SELECT * FROM nowhere; }
step again { CREATE TABLE IF NOT EXISTS tickets (id int); DROP TABLE IF EXISTS nowhere; }

permutation look identity identity_update second_check table_check too_long same_code upsert orphan no_arbiter ungrouped bad_number negative_limit missing again
