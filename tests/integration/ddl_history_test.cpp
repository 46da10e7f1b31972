#include "ddl_oracle.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace tailrace::testing {

TEST_CASE_METHOD(ddl_oracle, "type synonyms and attributes resolve as on the server", "[ddl]") {
  run("CREATE TABLE numbers (a INT1, b INT2(3), c MIDDLEINT ZEROFILL, d INTEGER(4) SIGNED, e INT8 "
      "UNSIGNED, f BOOL, g TINYINT(1) UNSIGNED, h DEC, i NUMERIC(7), j FIXED(9,2) ZEROFILL, "
      "k FLOAT(24), l FLOAT(25), m FLOAT(7,3), n REAL, o DOUBLE PRECISION(9,1) UNSIGNED, p "
      "FLOAT8, "
      "q BIT, r BIT(33), s SERIAL, t YEAR(4), u TIME(0), v DATETIME(6), w DECIMAL(0))",
      "CREATE TABLE strings (a CHAR, b CHARACTER VARYING(5), c NATIONAL CHAR(3), d NVARCHAR(4), "
      "e NCHAR VARYING(2) BINARY, f LONG, g LONG VARBINARY, h TEXT(63), i TEXT(64), j BLOB(256), "
      "k TEXT(70000) ASCII, l CHAR(4) BYTE, m VARCHAR(4) UNICODE, n TINYTEXT CHARSET binary, "
      "o BINARY, p CHAR(2) BINARY CHARSET gbk, q VARCHAR(3) CHARSET utf8mb4, r JSON, "
      "s CHAR(3) NOT NULL COLLATE 'LATIN1_BIN', t GEOMETRYCOLLECTION, u CHAR(1) CHARSET utf8, "
      "v ENUM('a ', 0x62, ' c', 'it''s', 'x\\\\y', \"q\"), w SET('é', X'E0') CHARSET latin1)",
      "CREATE TABLE raw (a VARCHAR(3), b TEXT, c ENUM('a', 'b')) CHARSET binary");
  set("sql_mode = 'REAL_AS_FLOAT'");
  run("CREATE TABLE lax (a REAL, b VARCHAR(70000), c VARBINARY(70000), d TEXT DEFAULT '')");
}

TEST_CASE_METHOD(ddl_oracle, "every character set has the server's default collation and width",
                 "[ddl]") {
  std::string columns = "id INT";
  for (const auto& charset : charsets())
    columns += fmt::format(", {0}_a TEXT(100) CHARSET {0}, {0}_b TEXT(80) CHARSET {0}, "
                           "{0}_c TEXT(128) CHARSET {0}, {0}_d CHAR BINARY CHARSET {0}",
                           charset);
  run("CREATE TABLE t (" + columns + ") ENGINE = MyISAM");
}

TEST_CASE_METHOD(ddl_oracle, "defaults are kept as the server stores them", "[ddl]") {
  run("CREATE TABLE t (id INT PRIMARY KEY)",
      "ALTER TABLE t ADD a VARCHAR(20) NOT NULL DEFAULT 'it''s né' COLLATE utf8mb4_bin, "
      "ADD b BIGINT DEFAULT ' 42 ', ADD c DECIMAL(6,2) DEFAULT -1.5, ADD d BIT(4) DEFAULT "
      "b'1010', "
      "ADD e VARBINARY(4) DEFAULT 0x0041, ADD f VARCHAR(5) DEFAULT _utf8mb4'tag', "
      "ADD g BOOL DEFAULT TRUE, ADD h CHAR(5) DEFAULT 'a' 'b  ', ADD i BIT(9) DEFAULT 257, "
      "ADD j DATE DEFAULT 20200102, ADD k DATETIME(2) DEFAULT '2020-1-2', ADD l INT DEFAULT 0x10, "
      "ADD m ENUM('On', 'off') DEFAULT 'on', ADD n VARCHAR(3) DEFAULT _latin1 X'E9', "
      "ADD o TIMESTAMP(1) NULL DEFAULT '2001-02-03 01:05:06.5', ADD p DOUBLE DEFAULT 1.50, "
      "ADD q DATETIME(3) DEFAULT NOW(3) ON UPDATE LOCALTIME(3), ADD r BINARY(2) DEFAULT 'a', "
      "ADD s INT(4) ZEROFILL DEFAULT 7, ADD u TIME(2) DEFAULT '1:02:03', ADD v YEAR DEFAULT 2020",
      "ALTER TABLE t ALTER a SET DEFAULT 'later', ALTER COLUMN c DROP DEFAULT, "
      "ALTER o SET DEFAULT '2010-01-01', ALTER b SET DEFAULT NULL");
  run("CREATE TABLE older (a TIMESTAMP NOT NULL, b TIMESTAMP NOT NULL)");
  set("explicit_defaults_for_timestamp = 0");
  if (!context().mariadb)
    run("ALTER TABLE older ADD c INT");
  run("CREATE TABLE u (a TIMESTAMP(2), b TIMESTAMP, c TIMESTAMP NULL)",
      "CREATE TABLE v (a TIMESTAMP NULL, b TIMESTAMP)", "ALTER TABLE v ADD c TIMESTAMP FIRST",
      "CREATE TABLE w (a TIMESTAMP ON UPDATE NOW())");
}

TEST_CASE_METHOD(ddl_oracle, "the clauses of one ALTER apply in the server's order", "[ddl]") {
  run("CREATE TABLE t (id INT, a INT, b INT, c VARCHAR(10), UNIQUE (a, b), KEY (c(8)), KEY (b))",
      "ALTER TABLE t ADD lead_in INT FIRST, MODIFY a INT AFTER b, ADD PRIMARY KEY (ID)",
      "ALTER TABLE t CHANGE a b INT UNSIGNED, CHANGE b a INT FIRST, ALGORITHM = COPY, LOCK = "
      "SHARED",
      "ALTER TABLE t ADD (x INT DEFAULT 7, y CHAR UNIQUE), ADD z BINARY AFTER label, "
      "CHANGE C label VARCHAR(4), DROP lead_in",
      "ALTER TABLE t DROP COLUMN y, ADD COLUMN y CHAR NOT NULL AFTER label",
      "ALTER TABLE t DROP a, DROP b, DROP PRIMARY KEY, RENAME KEY c TO by_label, COMMENT 'x' "
      "ROW_FORMAT "
      "COMPACT",
      "CREATE UNIQUE INDEX u USING BTREE ON t (x DESC) COMMENT 'why' ALGORITHM = COPY",
      "DROP INDEX u ON t", "ALTER TABLE t FORCE, ORDER BY x, y",
      "ALTER TABLE t ADD n INT, RENAME AS ddl_other.moved",
      "ALTER TABLE ddl_other.moved RENAME back");
}

TEST_CASE_METHOD(ddl_oracle, "character sets change as on the server", "[ddl]") {
  run("CREATE TABLE t (a VARCHAR(9), b TEXT, c TINYTEXT, d ENUM('x'), e BLOB) CHARSET latin1",
      "ALTER TABLE t ADD f CHAR(2), DEFAULT CHARACTER SET gbk",
      "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, ADD g TEXT",
      "ALTER TABLE t CONVERT TO CHARSET latin1", "ALTER TABLE t COLLATE utf8_bin, MODIFY a CHAR(9)",
      "ALTER TABLE t CONVERT TO CHARSET binary");
}

TEST_CASE_METHOD(ddl_oracle, "a TEXT or BLOB beside CONVERT TO gets the server's size", "[ddl]") {
  for (const auto* former :
       {"INT", "DECIMAL(62, 1)", "DECIMAL(62, 0)", "BIT(64)", "VARCHAR(100)", "VARCHAR(300)",
        "VARBINARY(100)", "TINYTEXT", "TEXT", "MEDIUMTEXT", "BLOB", "JSON", "ENUM('a')"})
    run(fmt::format("CREATE TABLE t (a {0}, b {0}, c {0}, d {0}, e {0}) CHARSET utf8", former),
        "ALTER TABLE t CONVERT TO CHARSET utf8mb4, MODIFY a TEXT, MODIFY b MEDIUMBLOB, "
        "MODIFY c LONGTEXT, MODIFY d TEXT(1000), CHANGE e f TINYTEXT CHARSET latin1, ADD g TEXT",
        "DROP TABLE t");
}

TEST_CASE_METHOD(ddl_oracle,
                 "foreign keys get the server's names and indexes, and follow their parent",
                 "[ddl]") {
  run("CREATE TABLE p (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES p (id))",
      "CREATE TABLE c (a INT, b INT, d INT REFERENCES p (id), FOREIGN KEY (A) REFERENCES p (ID) "
      "ON DELETE CASCADE, CONSTRAINT named FOREIGN KEY (b) REFERENCES p (id) ON UPDATE SET NULL)",
      "ALTER TABLE c ADD INDEX (a, b)", "ALTER TABLE c DROP FOREIGN KEY named",
      "ALTER TABLE c ADD CONSTRAINT again FOREIGN KEY (b) REFERENCES p (id)",
      "ALTER TABLE c ADD e INT, ADD FOREIGN KEY by_e (e) REFERENCES p (id)",
      "ALTER TABLE p CHANGE id code INT", "ALTER TABLE c CHANGE a first_one INT",
      "CREATE TABLE twin LIKE c", "RENAME TABLE p TO spare, c TO p, spare TO c",
      "RENAME TABLE c TO ddl_other.parent", "TRUNCATE p", "DROP TABLE IF EXISTS p, never_made",
      "CREATE TABLE plain (a INT, FOREIGN KEY (a) REFERENCES twin (b)) ENGINE MyISAM",
      "DROP DATABASE ddl_other");
}

TEST_CASE_METHOD(ddl_oracle, "partitions are tracked through their maintenance", "[ddl]") {
  run("CREATE TABLE t (id INT, d DATE) PARTITION BY RANGE (YEAR(d)) (PARTITION a VALUES LESS THAN "
      "(2019) COMMENT 'old', PARTITION b VALUES LESS THAN (2020))",
      "ALTER TABLE t ADD PARTITION (PARTITION rest VALUES LESS THAN MAXVALUE)",
      "ALTER TABLE t DROP PARTITION a", "ALTER TABLE t TRUNCATE PARTITION b, rest",
      "ALTER TABLE t REORGANIZE PARTITION rest INTO (PARTITION c VALUES LESS THAN (2022), "
      "PARTITION start VALUES LESS THAN MAXVALUE)",
      "ALTER TABLE t ADD v INT PARTITION BY LINEAR HASH (id) PARTITIONS 3",
      "ALTER TABLE t ADD PARTITION PARTITIONS 2", "ALTER TABLE t COALESCE PARTITION 1",
      "ALTER TABLE t PARTITION BY LIST COLUMNS (id) SUBPARTITION BY KEY (v) SUBPARTITIONS 2 "
      "(PARTITION x VALUES IN (1, 2), PARTITION y VALUES IN (3))",
      "ALTER TABLE t DROP d REMOVE PARTITIONING");
}

TEST_CASE_METHOD(ddl_oracle, "comments, quoting modes and odd names do not mislead", "[ddl]") {
  run("CREATE TABLE `水位``(表)` (1st INT PRIMARY KEY, cost$ INT, `primary` INT, comment TEXT)",
      "CREATE TABLE /*! IF NOT EXISTS */ m (id INT, größe INT COMMENT 'has ) and , inside')",
      "/* DROP TABLE m */ aLtEr TaBlE`m`-- ADD wrong INT\n ADD b INT # , ADD worse INT\n DEFAULT "
      "2",
      "ALTER TABLE m ADD c INT /*!50600 AFTER id */ /*!99999 , ADD never INT */, DROP GRÖßE",
      "CREATE TABLE IF NOT EXISTS m (other INT)", "CREATE TEMPORARY TABLE m2 (a INT)");
  // With GTIDs, older servers refuse this.
  if (!context().mysql_before(80021))
    run("CREATE TABLE digest (PRIMARY KEY (id)) AS SELECT id, id * 1.5 AS n, 'x' AS s FROM m");
  set("sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'");
  run(R"(ALTER TABLE "m" ADD "two words" CHAR(9) DEFAULT 'a"\' AFTER "id", CHANGE "b" "say ""b""" INT)",
      R"(ALTER TABLE m ADD g INT AS ("id" /* twice */ * 2))");
}

TEST_CASE_METHOD(ddl_oracle, "checks, expressions and invisible parts are followed", "[ddl]") {
  if (!context().mysql_since(80030))
    return;
  run("CREATE TABLE t (id INT PRIMARY KEY, name CHAR(9), n INT CHECK (n >= 0), tags JSON, "
      "m INT INVISIBLE, INDEX ((LOWER(name))), CHECK (m <> 1), p POINT NOT NULL SRID 4326, KEY "
      "(p))",
      "CREATE INDEX by_tag ON t ((CAST(tags AS UNSIGNED ARRAY)))",
      "ALTER TABLE t ADD k INT CONSTRAINT ok CHECK (k IN (1, 2)), ADD CHECK (name <> ')') NOT "
      "ENFORCED",
      "ALTER TABLE t DROP n, ALTER m SET VISIBLE, ALTER INDEX by_tag INVISIBLE, ADD UNIQUE ((id + "
      "1))",
      "ALTER TABLE t DROP CONSTRAINT ok, ALTER CHECK t_chk_3 ENFORCED, ADD u INT DEFAULT (id * 2)",
      "ALTER TABLE t DROP CHECK t_chk_3, ADD CHECK (k > 0)",
      "ALTER TABLE t ADD CONSTRAINT a_first CHECK (k < 9), ADD CONSTRAINT t_chk_9 CHECK (k < 8), "
      "ADD CHECK (k < 7)",
      "ALTER TABLE t DROP CHECK a_first, RENAME COLUMN u TO w, RENAME TO u",
      "CREATE TABLE v LIKE u",
      R"(CREATE TABLE w (a VARCHAR(9) DEFAULT (CONCAT('it''s', "é")), b TEXT AS (CONCAT(a, '\\水', _latin1 X'E9')),
                   j JSON DEFAULT ('[]'), k INT AS (j->>'$."x y"'), c CHAR(2) DEFAULT '🌊', CHECK (a <> 'ü;')))");
}

TEST_CASE_METHOD(ddl_oracle, "a generated invisible primary key keeps its place", "[ddl]") {
  if (!context().mysql_since(80030))
    return;
  run("CREATE TABLE keyless (a INT)");
  set("sql_generate_invisible_primary_key = ON");
  run("CREATE TABLE t (a INT)", "ALTER TABLE t ADD b INT FIRST", "CREATE TABLE u LIKE keyless",
      "CREATE TABLE v SELECT 1 AS a", "ALTER TABLE keyless ADD b INT",
      "ALTER TABLE v DROP PRIMARY KEY, DROP my_row_id, ADD id INT PRIMARY KEY");
  set("sql_generate_invisible_primary_key = OFF");
  run("ALTER TABLE t MODIFY a INT FIRST",
      "ALTER TABLE t ALTER my_row_id SET VISIBLE, ADD c INT FIRST", "ALTER TABLE t ADD d INT FIRST",
      "ALTER TABLE t ALTER my_row_id SET INVISIBLE", "ALTER TABLE t ADD e INT FIRST",
      "CREATE TABLE w (my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY, a INT)",
      "ALTER TABLE w ADD b INT FIRST");
}

TEST_CASE_METHOD(ddl_oracle, "MariaDB's own syntax is followed", "[ddl]") {
  if (!context().mariadb)
    return;
  run("CREATE TABLE t (id INT PRIMARY KEY, j JSON, a INET6, u UUID, n INT CHECK (n > 0), CHECK (n "
      "< 9))",
      "ALTER TABLE t NOWAIT ADD IF NOT EXISTS n BIGINT, ADD COLUMN IF NOT EXISTS m INT DEFAULT "
      "abs(n), DROP IF EXISTS z",
      "ALTER TABLE t CHANGE IF EXISTS z y INT, RENAME COLUMN n TO k, ADD INDEX IF NOT EXISTS i "
      "(m)",
      "ALTER TABLE t ADD INDEX IF NOT EXISTS i (k), ADD g INT AS (k + 1) PERSISTENT",
      "CREATE OR REPLACE INDEX i ON t (k)", "DROP INDEX IF EXISTS gone ON t",
      "ALTER TABLE t ADD s CHAR(2) COLLATE uca1400_ai_ci, RENAME COLUMN j TO doc",
      "CREATE OR REPLACE TABLE t (a INT) PAGE_COMPRESSED = 0");
}

} // namespace tailrace::testing
