-- A temporary table that hides a real one changes nothing, and a rollback keeps the rows of a table without transactions.
CREATE TABLE t (id INT PRIMARY KEY, v INT);
CREATE TABLE audit (id INT PRIMARY KEY, v INT) ENGINE = MyISAM;
INSERT INTO t VALUES (1, 1), (2, 2);
-- sync
CREATE TEMPORARY TABLE t (other TEXT);
INSERT INTO t VALUES ('temporary');
ALTER TABLE t ADD more INT;
CREATE INDEX by_more ON t (more);
TRUNCATE t;
DROP TABLE t;
INSERT INTO t VALUES (3, 3);
CREATE TEMPORARY TABLE t (other TEXT);
CREATE TABLE shaped LIKE t;
INSERT INTO shaped VALUES ('real');
ALTER TABLE t RENAME TO audit;
DROP TABLE audit, shaped;
BEGIN;
INSERT INTO audit VALUES (1, 1);
DELETE FROM t WHERE id = 1;
ROLLBACK;
-- sync
REPAIR TABLE audit;
OPTIMIZE TABLE t, audit;
ALTER TABLE audit ORDER BY v DESC;
UPDATE t JOIN audit USING (id) SET t.v = 5;
