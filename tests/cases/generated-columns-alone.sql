-- Tables that have nothing but generated columns, from the start or once the others are dropped.
CREATE TABLE bare (a INT AS (1) VIRTUAL, b VARCHAR(3) AS (CONCAT(a, 'x')) STORED);
CREATE TABLE keyed (k INT AS (7) STORED PRIMARY KEY, u INT AS (8) STORED UNIQUE);
CREATE TABLE shrunk (id INT PRIMARY KEY, a INT AS (2) STORED);
INSERT INTO bare VALUES (), (), ();
INSERT INTO keyed VALUES ();
INSERT INTO shrunk (id) VALUES (1), (2);
-- sync
INSERT INTO bare VALUES (), ();
DELETE FROM bare LIMIT 3;
DELETE FROM keyed;
ALTER TABLE shrunk DROP id;
INSERT INTO shrunk VALUES ();
-- sync
DELETE FROM bare LIMIT 1;
INSERT INTO keyed VALUES ();
DELETE FROM shrunk LIMIT 2;
ALTER TABLE bare ADD n INT DEFAULT 5;
INSERT INTO bare (n) VALUES (6);
