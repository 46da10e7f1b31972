-- Character sets whose letters end in the byte of a backslash, or hold those of a tab or newline, in values, keys, members and defaults.
SET NAMES utf8mb4;
CREATE TABLE t (k VARCHAR(4) CHARSET sjis PRIMARY KEY, a CHAR(3) CHARSET ucs2, b CHAR(3) CHARSET utf32, c TINYTEXT CHARSET utf16le,
  d VARCHAR(4) CHARSET gb18030, e ENUM('表', 'ソ', '2') CHARSET cp932, s SET('ਉ', '尊') CHARSET utf16, z CHAR(0), y BINARY(0));
CREATE TABLE bare (a CHAR(3) CHARSET utf16, b CHAR(3) CHARSET sjis, c CHAR(2) CHARSET utf32);
INSERT INTO t VALUES ('表', 'ਉ†', '\t\n', '尊\\', '🌊乗', 'ソ', 'ਉ,尊', '', ''), ('ソ\\', '† ', ' ', '', '', 3, '', NULL, NULL);
INSERT INTO bare VALUES ('†', '表', '†'), ('†', '表', '†'), (' ', ' ', ' ');
-- sync
INSERT INTO t SELECT CONCAT(k, n), a, b, c, d, e, s, z, y FROM t,
  (SELECT 1 AS n UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9) AS copies;
DELETE FROM t WHERE k = '表';
DELETE FROM bare WHERE a = '†' LIMIT 1;
UPDATE bare SET b = 'ソ' WHERE a = '';
-- sync
ALTER TABLE t ADD f VARCHAR(3) CHARSET sjis NOT NULL DEFAULT '表', ADD g CHAR(2) CHARSET utf32 DEFAULT '尊', MODIFY a CHAR(3) CHARSET utf8mb4;
SET binlog_row_image = MINIMAL;
INSERT INTO t (k) VALUES ('能');
