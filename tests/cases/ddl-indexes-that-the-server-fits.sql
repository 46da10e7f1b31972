-- A foreign key comes to rest on a descending index, and an indexed column returns as a BLOB.
CREATE TABLE owner (id INT PRIMARY KEY);
CREATE TABLE pet (id INT PRIMARY KEY, owner INT, tag INT, KEY by_tag (tag), KEY rising (owner),
  KEY falling (owner DESC), CONSTRAINT pet_owner FOREIGN KEY (owner) REFERENCES owner (id) ON DELETE CASCADE);
ALTER TABLE pet DROP INDEX rising;
INSERT INTO owner VALUES (1), (2);
INSERT INTO pet VALUES (1, 1, 10), (2, 2, 20), (3, 2, 30);
-- sync
ALTER TABLE pet ADD INDEX pet_owner (tag, id);
DELETE FROM owner WHERE id = 1;
INSERT INTO pet VALUES (4, 2, 40);
-- sync
ALTER TABLE pet DROP INDEX pet_owner;
ALTER TABLE pet DROP tag, ADD tag BLOB;
INSERT INTO pet VALUES (5, 2, X'00FF');
UPDATE pet SET tag = 'b' WHERE id = 2;
