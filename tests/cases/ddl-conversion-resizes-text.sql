-- Beside CONVERT TO, MySQL 8 sizes a modified TEXT or BLOB column by what it was, whatever the statement says.
SET NAMES utf8mb4;
CREATE TABLE post (id INT PRIMARY KEY, body TEXT, title VARCHAR(40), raw MEDIUMBLOB) CHARSET latin1;
INSERT INTO post VALUES (1, REPEAT('é', 30000), 'thé', X'00FF');
-- sync
SET NAMES utf8mb4;
ALTER TABLE post CONVERT TO CHARACTER SET utf8mb4, MODIFY body TEXT, MODIFY title TEXT, MODIFY raw BLOB;
INSERT INTO post VALUES (2, REPEAT('😀', 16000), 'new', X'01');
UPDATE post SET title = 'café' WHERE id = 1;
