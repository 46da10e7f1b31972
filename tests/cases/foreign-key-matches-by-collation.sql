-- Cascades reach children that spell the key otherwise, and start from REPLACE, upserts, triggers and statements that were undone.
CREATE TABLE parent (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, u INT UNIQUE);
CREATE TABLE child (id INT PRIMARY KEY, k CHAR(12) COLLATE utf8mb4_general_ci, FOREIGN KEY (k) REFERENCES parent (k) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE grandchild (id INT PRIMARY KEY, child INT, FOREIGN KEY (child) REFERENCES child (id) ON DELETE SET NULL);
CREATE TABLE request (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY);
CREATE TRIGGER serve AFTER INSERT ON request FOR EACH ROW DELETE FROM parent WHERE k = NEW.k;
INSERT INTO parent VALUES ('a', 1), ('e', 2), ('i', 3), ('o', 4), ('u', 5), ('y', 6), ('z', 7);
INSERT INTO child VALUES (1, 'A'), (2, 'á'), (3, 'É'), (4, 'I'), (5, 'Ö'), (6, 'U'), (7, 'Y'), (8, 'Z');
INSERT INTO grandchild SELECT id, id FROM child;
-- sync
UPDATE parent SET k = 'À' WHERE k = 'a';
REPLACE INTO parent VALUES ('e', 2);
INSERT INTO parent VALUES ('new', 3) ON DUPLICATE KEY UPDATE k = 'ii';
INSERT INTO request VALUES ('o');
BEGIN;
SAVEPOINT s;
DELETE FROM parent WHERE k = 'u';
ROLLBACK TO s;
REPLACE INTO parent VALUES ('other', 6);
COMMIT;
-- sync
REPLACE INTO parent VALUES ('z', 70);
SET foreign_key_checks = 0;
DELETE FROM parent WHERE k = 'u';
SET foreign_key_checks = 1;
INSERT INTO parent VALUES ('Ü', 5);
DELETE FROM parent WHERE u = 5;
