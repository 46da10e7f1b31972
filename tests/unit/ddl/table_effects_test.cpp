#include "connectors/mysql/ddl/table_effects.hpp"

#include "connectors/mysql/ddl/database_default.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <array>

namespace tailrace::mysql {
namespace {

/// Follows the tables of database d whose names do not begin with an underscore.
struct history {
  statement_context context{.database = "d",
                            .server_version = 80402,
                            .database_collation = [](const std::string&) { return "latin1_bin"; }};
  known_tables known;
  table_id last_id = 0;

  std::vector<table_effect> run(std::string_view statement) {
    auto effects = effects_of(statement, context, known, [](const table_name& name) {
      return name.database == "d" && !name.table.starts_with('_');
    });
    for (auto effect : effects) {
      if (effect.kind == effect_kind::created) {
        auto numbered = *effect.after;
        numbered.id = ++last_id;
        effect.after = std::make_shared<const table_schema>(numbered);
      }
      record(known, effect);
    }
    return effects;
  }

  table_effect only(std::string_view statement) {
    auto effects = run(statement);
    REQUIRE(effects.size() == 1);
    return effects.front();
  }

  /// "renamed b, dropped c".
  std::string story(std::string_view statement) {
    constexpr std::array verbs{"created",  "appeared",  "altered", "renamed",
                               "relinked", "truncated", "dropped"};
    std::vector<std::string> steps;
    for (const auto& effect : run(statement))
      steps.push_back(
          fmt::format("{} {}", verbs.at(static_cast<std::size_t>(effect.kind)), effect.name.table));
    return fmt::format("{}", fmt::join(steps, ", "));
  }

  const table_schema& table(const std::string& name) { return *known.at({"d", name}); }
};

} // namespace

TEST_CASE_METHOD(history, "tables come, go and keep their ids through renames", "[ddl]") {
  CHECK(story("CREATE TABLE a (x INT) START TRANSACTION") == "created a");
  CHECK(story("CREATE TABLE IF NOT EXISTS a (y INT)").empty());
  CHECK(only("CREATE TABLE IF NOT EXISTS b (LIKE a)").may_have_existed);
  CHECK(story("RENAME TABLE a TO _t, b TO a, _t TO b") == "renamed _t, renamed a, renamed b");
  CHECK(table("a").id == 2);
  CHECK(story("ALTER TABLE b ADD y INT, RENAME c") == "altered b, renamed c");
  CHECK(table("c").id == 1);
  CHECK(story("ALTER TABLE c DISABLE KEYS, AUTO_INCREMENT = 5").empty());
  CHECK(story("TRUNCATE c") == "truncated c");
  CHECK(story("DROP TABLE c, unknown") == "dropped c");
  CHECK(story("DROP DATABASE other").empty());
  CHECK(story("DROP DATABASE d") == "dropped a");
}

TEST_CASE_METHOD(history, "an unknown table is read only for its names", "[ddl]") {
  run("CREATE TABLE t (a INT)");
  CHECK(story("CREATE TABLE _new (a QUATERNION)").empty());
  CHECK(story("ALTER TABLE _new FROBNICATE").empty());
  CHECK(story("RENAME TABLE t TO _old, _new TO t") == "renamed _old, appeared t");
  CHECK(story("RENAME TABLE _x TO passing, passing TO _y").empty());
  CHECK(story("ALTER TABLE _y FROBNICATE, RENAME TO u") == "appeared u");
  CHECK(story("CREATE TABLE v LIKE other.t") == "appeared v");
}

TEST_CASE_METHOD(history, "children follow a parent that is not known", "[ddl]") {
  run("CREATE TABLE c (a INT, FOREIGN KEY (a) REFERENCES _p (id))");
  CHECK(story("ALTER TABLE _p CHANGE ID code QUATERNION, RENAME other.p") == "relinked c");
  CHECK(table("c").foreign_keys.at(0).parent == table_name{"other", "p"});
  CHECK(table("c").foreign_keys.at(0).parent_columns == std::vector<std::string>{"code"});
}

TEST_CASE_METHOD(history, "an alter tells where each column came from", "[ddl]") {
  run("CREATE TABLE t (a INT, b INT, c INT)");
  CHECK(only("ALTER TABLE t CHANGE a b INT, RENAME COLUMN b TO a, DROP c, ADD c INT FIRST")
            .column_sources == std::vector<std::optional<std::uint16_t>>{std::nullopt, 0, 1});
}

TEST_CASE_METHOD(history, "clauses are plain SQL that leaves nothing to the target", "[ddl]") {
  run("CREATE TABLE t (a INT)");
  context.sql_mode = 1U << 2 | 1U << 20;
  CHECK(only(R"(ALTER TABLE t ADD "b" CHAR(2) DEFAULT '\' /*!50700 FIRST */, LOCK = NONE, /* c */
                ADD FOREIGN KEY (a) REFERENCES p (id), ADD CHECK ("a" > 0 -- why
                ))")
            .clauses ==
        "ADD KEY `a` (`a`), "
        R"(ADD COLUMN `b` char(2) CHARACTER SET latin1 COLLATE latin1_bin DEFAULT '\\' FIRST, )"
        "ADD CONSTRAINT `t_ibfk_1` FOREIGN KEY (`a`) REFERENCES `d`.`p` (`id`), "
        "ADD CONSTRAINT `t_chk_1` CHECK (`a` > 0 )");
  CHECK(only("CREATE INDEX i ON t (a, b)").clauses == "DROP INDEX `a`, ADD INDEX `i` (`a`,`b`)");
  CHECK(clause_sql_mode(context.sql_mode | 1U << 22) == 1U << 22);
}

TEST_CASE_METHOD(history, "rows that change without events are flagged", "[ddl]") {
  run("CREATE TABLE t (a INT) PARTITION BY LIST (a) (PARTITION p VALUES IN (1), PARTITION q VALUES "
      "IN (2))");
  const auto [statement, diverges, removes] =
      GENERATE(Catch::Generators::table<std::string, bool, bool>({
          {"ALTER TABLE t ADD b INT DEFAULT (a * 2), ADD c DATETIME DEFAULT NOW()", false, false},
          {"ALTER TABLE t ADD b CHAR(36) DEFAULT (uuid())", true, false},
          {"ALTER TABLE t ALTER a SET DEFAULT (RAND())", false, false},
          {"ALTER TABLE t ADD b SERIAL", true, false},
          {"ALTER TABLE t MODIFY a INT AUTO_INCREMENT KEY", true, false},
          {"ALTER IGNORE TABLE t ADD UNIQUE (a)", true, false},
          {"ALTER TABLE t ENGINE = blackhole", true, false},
          {"ALTER TABLE t IMPORT PARTITION p TABLESPACE", true, false},
          {"ALTER TABLE t DISCARD TABLESPACE", true, false},
          {"ALTER TABLE t EXCHANGE PARTITION p WITH TABLE _u WITHOUT VALIDATION", true, false},
          {"ALTER TABLE _u EXCHANGE PARTITION p WITH TABLE t", true, false},
          {"ALTER TABLE t DROP PARTITION q", false, true},
          {"ALTER TABLE t TRUNCATE PARTITION ALL", false, true},
      }));
  CAPTURE(statement);
  const auto effect = only(statement);
  CHECK(effect.rows_diverge == diverges);
  CHECK(effect.removes_rows == removes);
}

TEST_CASE_METHOD(history, "what cannot be followed is an error that names the table", "[ddl]") {
  run("CREATE TABLE t (a INT, KEY (a))");
  context.sql_mode = 1U << 1;
  const std::string statement = GENERATE(
      "ALTER TABLE t FROBNICATE", "ALTER TABLE t DROP b", "ALTER TABLE t ADD a INT",
      "CREATE TABLE t SELECT 1", "ALTER TABLE t ADD b TEXT AS (a || 'x')",
      "ALTER TABLE t ADD b TIMESTAMP DEFAULT '2020-01-01'", "ALTER TABLE t DROP a, ADD a BLOB");
  CAPTURE(statement);
  CHECK_THROWS_MATCHES(run(statement), ddl_not_understood,
                       Catch::Predicate<ddl_not_understood>([](const ddl_not_understood& error) {
                         return error.table() == table_name{"d", "t"};
                       }));
}

TEST_CASE_METHOD(history, "a bare utf8mb4 means what it meant to the session", "[ddl]") {
  const auto collation = [&] {
    return run("CREATE TABLE t (a TEXT) CHARSET utf8mb4").back().after->columns[0].type.collation;
  };
  CHECK(collation() == "utf8mb4_0900_ai_ci");
  context.default_collation_for_utf8mb4 = "utf8mb4_general_ci";
  CHECK(collation() == "utf8mb4_general_ci");
}

TEST_CASE_METHOD(history, "MariaDB's conditions never reach the target", "[ddl]") {
  context.mariadb = true;
  context.server_version = 101106;
  run("CREATE TABLE t (a INT, j JSON, KEY i (a))");
  CHECK(table("t").columns[1].type.name == "longtext");
  CHECK(only("ALTER TABLE t ADD IF NOT EXISTS a TEXT, DROP IF EXISTS z, ADD INDEX IF NOT EXISTS i "
             "(j), "
             "ADD COLUMN IF NOT EXISTS b INT")
            .clauses == "ADD COLUMN `b` int");
  CHECK(story("CREATE OR REPLACE TABLE t (u UUID)") == "dropped t, created t");
}

TEST_CASE_METHOD(history, "a database's default collation is followed", "[ddl]") {
  const auto set_by = [&](std::string_view statement) {
    const auto result = database_default_of(statement, context, "gbk_bin");
    return result ? result->database + ' ' + result->collation : "nothing";
  };
  CHECK(set_by("CREATE DATABASE /*!32312 IF NOT EXISTS*/ e") == "e gbk_bin");
  CHECK(set_by("CREATE SCHEMA e DEFAULT CHARACTER SET = utf8 ENCRYPTION 'N'") ==
        "e utf8mb3_general_ci");
  CHECK(set_by("ALTER DATABASE COLLATE latin1_bin") == "d latin1_bin");
  CHECK(set_by("ALTER DATABASE e READ ONLY = 1") == "nothing");
  CHECK(set_by("CREATE TABLE t (a INT) CHARSET gbk") == "nothing");
}

} // namespace tailrace::mysql
