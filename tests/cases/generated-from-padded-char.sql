-- Generated values and their unique keys come out as they did in a session that pads CHAR columns.
SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH';
CREATE TABLE t (id INT PRIMARY KEY, c CHAR(4), joined VARCHAR(9) AS (CONCAT(c, '|')) STORED,
  seen VARCHAR(9) AS (CONCAT('|', c)) VIRTUAL, size INT AS (LENGTH(seen)) STORED);
CREATE TABLE pair (id INT PRIMARY KEY, a CHAR(3), b CHAR(3), ab VARCHAR(6) AS (CONCAT(a, b)) VIRTUAL, UNIQUE (ab));
INSERT INTO t (id, c) VALUES (1, 'a');
INSERT INTO pair (id, a, b) VALUES (1, 'a', 'bc'), (2, 'ab', 'c');
-- sync
INSERT INTO t (id, c) VALUES (2, 'b');
SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH';
INSERT INTO t (id, c) VALUES (3, 'c');
INSERT INTO pair (id, a, b) VALUES (3, 'x', 'yz'), (4, 'xy', 'z');
-- sync
SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH';
ALTER TABLE t ADD later VARCHAR(9) AS (CONCAT(c, '!')) STORED;
