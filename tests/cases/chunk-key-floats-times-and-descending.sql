-- Keys of floats, negative times, years and members, some of them descending, are cut into chunks and found again.
-- source-option: scan.incremental.snapshot.chunk.size: 2
SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
CREATE TABLE by_float (k FLOAT PRIMARY KEY, n INT);
CREATE TABLE by_scaled (k DOUBLE(8, 2), f FLOAT(6, 3), n INT, PRIMARY KEY (k DESC, f));
CREATE TABLE by_time (y YEAR, t TIME(2), e ENUM('z', '1', 'a'), n INT, PRIMARY KEY (y, t DESC, e));
CREATE TABLE by_serial (k INT AUTO_INCREMENT PRIMARY KEY, n INT);
INSERT INTO by_float VALUES (0.1, 1), (-0e0, 2), (16777215, 3), (1e-40, 4), (-3.4e38, 5), (0.3, 6), (0.7, 7);
INSERT INTO by_scaled VALUES (0.1, 0.1, 1), (0.1, 0.101, 2), (0.1, 123.457, 3), (-0.01, 0.3, 4), (999999.99, -0.7, 5), (0.1, 0.7, 6);
INSERT INTO by_time VALUES (0, '-00:00:00.01', 'z', 1), (0, '-00:00:00.01', '1', 2), (0, '-00:00:00.01', 'none', 3), (0, '838:59:59', 'a', 4),
  (2000, '-838:59:59', 'a', 5), (1901, '00:00:00', 'z', 6), (2155, '24:00:00', '1', 7);
INSERT INTO by_serial VALUES (0, 1), (-1, 2), (1, 3);
-- sync
DELETE FROM by_float WHERE n IN (1, 4);
UPDATE by_float SET k = 0 WHERE n = 2;
DELETE FROM by_scaled WHERE n IN (2, 3, 5);
DELETE FROM by_time WHERE n IN (2, 3, 5);
UPDATE by_serial SET n = 9 WHERE k = 0;
-- sync
SET binlog_row_image = MINIMAL;
UPDATE by_float SET n = n + 10;
UPDATE by_scaled SET n = n + 10, f = f + 1;
UPDATE by_time SET n = n + 10;
