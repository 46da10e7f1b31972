-- Generated values, unique keys and checks that came out as they did because of the session that wrote the row.
SET time_zone = '+09:00';
CREATE TABLE shift (id INT PRIMARY KEY, at TIMESTAMP, day DATE AS (DATE(at)) VIRTUAL, UNIQUE (day), CHECK (HOUR(at) NOT BETWEEN 14 AND 16));
INSERT INTO shift (id, at) VALUES (1, '2020-01-01 23:00'), (2, '2020-01-02 01:00');
CREATE TABLE parsed (id INT PRIMARY KEY, s VARCHAR(20), d DATE AS (STR_TO_DATE(s, '%Y-%m-%d')) STORED, y INT AS (YEAR(s)) STORED);
INSERT IGNORE INTO parsed (id, s) VALUES (1, '2020-02-31'), (2, '0000-00-00'), (3, '2020-00-01');
CREATE TABLE marked (id INT PRIMARY KEY, s VARCHAR(9), kept VARCHAR(30) AS (CONCAT(s, '😀')) STORED, shown VARCHAR(30) AS (CONCAT('😀', s)) VIRTUAL, CHECK (s IN ('a', '😀')));
INSERT INTO marked (id, s) VALUES (1, '😀');
SET sql_mode = 'TIME_TRUNCATE_FRACTIONAL';
CREATE TABLE clock (id INT PRIMARY KEY, at DATETIME(6), whole DATETIME AS (at) STORED);
INSERT INTO clock (id, at) VALUES (1, '2020-01-01 23:00:00.9');
CREATE TABLE lax (id INT PRIMARY KEY, s VARCHAR(9), CHECK (s + 0 >= 0), KEY ((CAST(s AS CHAR(2)))));
INSERT INTO lax VALUES (1, 'abc');
-- sync
SET time_zone = '+09:00', sql_mode = '';
INSERT INTO shift (id, at) VALUES (3, '2020-02-01 23:00'), (4, '2020-02-02 01:00');
ALTER TABLE shift ADD UNIQUE ((TO_DAYS(at))), ADD CHECK (HOUR(at) IN (1, 23));
INSERT INTO lax VALUES (2, '1xyz');
DELETE FROM lax WHERE id = 1;
INSERT INTO marked (id, s) VALUES (2, 'a');
SET binlog_row_image = MINIMAL;
INSERT INTO marked (id, s) VALUES (3, 'a');
UPDATE marked SET s = 'a' WHERE id = 1;
-- sync
SET NAMES latin1;
CREATE TABLE western (id INT PRIMARY KEY, s VARCHAR(9), raw VARBINARY(9) AS (CONCAT(_binary'é', s)) VIRTUAL, n INT AS (LENGTH('é')) STORED);
INSERT INTO western (id, s) VALUES (1, 'a');
CREATE TABLE recoded (id INT PRIMARY KEY, s VARCHAR(9) CHARSET utf8mb4, n INT AS (LENGTH(CAST(s AS CHAR))) STORED);
INSERT INTO recoded (id, s) VALUES (1, _utf8mb4 X'C3A9');
