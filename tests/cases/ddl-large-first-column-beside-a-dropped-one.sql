-- Tables with a unique key begin with a column that MySQL holds outside the row. Where the target keeps the dropped column, it
-- updates rows in place, and must not take the old value for the new.
CREATE TABLE doc (v JSON, id INT PRIMARY KEY, u INT UNIQUE, gone INT);
CREATE TABLE note (v TEXT, id INT PRIMARY KEY, u INT UNIQUE, gone INT);
CREATE TABLE raw (v BLOB, id INT PRIMARY KEY, u INT UNIQUE, gone INT);
CREATE TABLE shape (v GEOMETRY, id INT PRIMARY KEY, u INT UNIQUE, gone INT);
INSERT INTO doc VALUES (NULL, 1, 1, 0), ('{"n": 219, "p": 1.5}', 2, 2, 0), ('["a longer document"]', 3, 3, 0), ('[1]', 4, 4, 0);
INSERT INTO note SELECT * FROM doc;
INSERT INTO raw SELECT * FROM doc;
INSERT INTO shape SELECT POINT(id, id), id, u, gone FROM doc;
-- sync
ALTER TABLE doc DROP gone;
ALTER TABLE note DROP gone;
ALTER TABLE raw DROP gone;
ALTER TABLE shape DROP gone;
UPDATE doc SET v = JSON_OBJECT('n', 140 + id, 'p', 2.5e0);
UPDATE note SET v = CONCAT('a text that is new, number ', id);
UPDATE raw SET v = CONCAT(X'00FF', 'bytes that are new, number ', id);
UPDATE shape SET v = POINT(id, 7);
-- sync
UPDATE doc SET v = JSON_OBJECT('n', 240 + id, 'p', 3.50);
UPDATE note SET v = UPPER(v);
UPDATE raw SET v = REVERSE(v);
