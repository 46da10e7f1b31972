// `verify` and `--repair` on copies of tables, while no job runs.

#include "support/sql_case.hpp"
#include "support/verify_run.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace tailrace::testing {
namespace {

using Catch::Contains;
using lines = std::vector<std::string>;

/// A job that has copied what `set_up` makes.
struct copied : copy_scenario {
  explicit copied(std::string_view set_up, const std::string& behavior = "evolve") {
    job.pipeline["schema.change.behavior"] = behavior;
    follow(set_up);
    target.execute("USE " + database);
  }

  void follow(std::string_view changes) {
    source.execute(changes);
    job.catch_up();
  }

  void check_repair() const {
    const auto repaired = verify(job, {"--repair"});
    INFO(complaints(repaired));
    CHECK(repaired.code == 0);
    CHECK(differences() == "");
  }

  mysql_client target = target_server.connect();
};

const std::string three_rows = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20));"
                               "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');";

} // namespace

TEST_CASE("verify finds a changed, a missing and a surplus row, and mends just those", "[verify]") {
  copied copy("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), w INT);"
              "INSERT INTO t SELECT 2 * n, n, n FROM " +
              numbers(60'000));
  const auto equal = verify(copy.job);
  CHECK(complaints(equal) == "");
  CHECK_THAT(equal.log, Contains("compared 60000 rows in 1 table") && Contains(": equal"));

  copy.target.execute("UPDATE t SET v = 'x' WHERE id = 40000; DELETE FROM t WHERE id = 2;"
                      "INSERT INTO t VALUES (999999, '', 0)");
  const auto log_before = copy.source.rows("SHOW BINARY LOGS");
  const auto found = verify(copy.job);
  CHECK(verify(copy.job, {}, false).lines == found.lines);
  CHECK(found.code == 3);
  CHECK(found.lines == lines{"changed | t | id=40000 | v", "missing | t | id=2 | 1 row",
                             "surplus | t | id=999999 | 1 row"});
  const auto written = copy.target.status("Innodb_rows_inserted");
  copy.check_repair();
  CHECK(copy.target.status("Innodb_rows_inserted") - written < 100);
  CHECK(copy.source.rows("SHOW BINARY LOGS") == log_before);
}

TEST_CASE("verify tells values apart byte for byte", "[verify]") {
  // For each table: its columns a and b, their values in two rows, and what the target then
  // suffers.
  const std::vector<std::array<std::string_view, 3>> cases{
      {"VARCHAR(9)", "'a', 'b'", "a = 'A'"},
      {"VARCHAR(9) COLLATE utf8mb4_general_ci", "'a', 'b'", "a = 'a '"},
      {"VARCHAR(9)", "NULL, ''", "a = ''"},
      {"VARCHAR(9)", "NULL, ''", "a = 'N'"},
      {"VARCHAR(9)", "NULL, 'x'", "a = 'x', b = NULL"},
      {"VARCHAR(9)", "'ab', 'c'", "a = 'a', b = 'bc'"},
      {"VARCHAR(9)", "'plumless', ''", "a = 'buckeroo'"},
      {"VARCHAR(9) CHARSET latin1", "'é', ''", "a = 'e'"},
      {"TEXT CHARSET utf16", "'😀', ''", "a = '😁'"},
      {"VARBINARY(9)", "'a', ''", "a = 'a\\0'"},
      {"INT", "12, 3", "a = 1, b = 23"},
      {"INT", "1, 2", "a = 2, b = 1"},
      {"BIGINT UNSIGNED", "~0, 0", "a = a - 1"},
      {"FLOAT", "16777215, 0", "a = 16777214"},
      {"DOUBLE", "0, 0", "a = -0e0"},
      {"DECIMAL(65, 30)", "1, 0", "a = 1.000000000000000000000000000001"},
      {"TIMESTAMP(6) NULL", "'2024-01-01', NULL", "a = a + INTERVAL 1 MICROSECOND"},
      {"DATE", "'0000-00-00', NULL", "a = NULL"},
      {"ENUM('', 'x')", "1, 1", "a = 0"},
      {"BIT(9)", "256, 0", "a = 0"},
      {"JSON", "'1', 'null'", "b = NULL"},
      {"JSON", R"('{"k": 1}', NULL)", R"(a = '{"k": "1"}')"},
      {"POINT", "POINT(1, 2), NULL", "a = ST_SRID(a, 3857)"},
      {"LONGBLOB", "REPEAT('x', 70000), ''", "a = CONCAT(REPEAT('x', 69999), 'y')"}};
  std::string set_up = "SET sql_mode = '';";
  std::string damage = "SET sql_mode = '';";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [type, values, change] = cases[i];
    for (const auto* key : {"PRIMARY KEY", ""}) {
      const auto table = fmt::format("t{}{}", i, *key == '\0' ? "keyless" : "");
      set_up += fmt::format("CREATE TABLE {0} (id INT {1}, a {2}, b {2});"
                            "INSERT INTO {0} VALUES (1, {3}), (2, {3});",
                            table, key, type, values);
      // The same change twice cancels out under XOR.
      damage += fmt::format("UPDATE {} SET {};", table, change);
    }
  }
  copied copy(set_up);
  CHECK(complaints(verify(copy.job)) == "");
  copy.target.execute(damage);
  const auto found = verify(copy.job);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto count = [&](const std::string& start) {
      return std::ranges::count_if(found.lines,
                                   [&](const auto& line) { return line.starts_with(start); });
    };
    CAPTURE(cases[i]);
    CHECK(count(fmt::format("changed | t{} |", i)) == 2);
    CHECK(count(fmt::format("missing | t{}keyless |", i)) == 2);
    CHECK(count(fmt::format("surplus | t{}keyless |", i)) == 2);
  }
  copy.check_repair();
}

TEST_CASE("verify sees a change in every range, whoever hashes it", "[verify]") {
  copied copy("CREATE TABLE t (k VARCHAR(9), id INT, f FLOAT, d DATETIME(3), y YEAR, m MEDIUMINT,"
              "  s MEDIUMTEXT, PRIMARY KEY (k, id DESC));"
              "INSERT INTO t SELECT CONCAT('k', n % 7), n, n, '2024-01-01', 2000, NULLIF(n % 3, 0),"
              "  REPEAT('x', IF(n % 900 = 0, 70000, n % 300)) FROM " +
              numbers(30'000) + "; ANALYZE TABLE t");
  copy.job.variables["SPDLOG_LEVEL"] = "debug";
  const auto equal = verify(copy.job);
  CHECK(complaints(equal) == "");
  CHECK_THAT(equal.log, Contains("streamed") && Contains("on the servers"));
  // Rows of one length exchange their values.
  copy.target.execute("UPDATE t SET f = IF(id % 1000 = 1, f + 7, f - 7) WHERE id % 1000 IN (1, 8)");
  CHECK(verify(copy.job).lines.size() == 60);
}

TEST_CASE("verify finds nothing after the histories about types and keys", "[verify]") {
  const auto name = GENERATE(filter(
      [](const std::string& each) {
        return std::ranges::any_of(std::array{"binary-", "charsets-", "chunk-key-prefix", "dates-",
                                              "enum-", "generated-and", "generated-columns-alone",
                                              "json-numbers", "keyless-table-with-look", "odd-"},
                                   [&](const char* subject) { return each.starts_with(subject); });
      },
      from_range(case_names())));
  CAPTURE(name);
  copy_scenario copy;
  REQUIRE(run_case(load_case(name), copy) == "");
  CHECK(complaints(verify(copy.job)) == "");
  auto target = copy.target_server.connect(copy.database);
  for (const auto& table : target.column("SHOW TABLES"))
    target.execute("SET foreign_key_checks = 0; DELETE FROM " + quote_name(table));
  const auto repaired = verify(copy.job, {"--repair"});
  INFO(complaints(repaired));
  CHECK(repaired.code == 0);
  CHECK(copy.differences() == "");
}

TEST_CASE("verify counts the equal rows of a table without a key", "[verify]") {
  copied copy("CREATE TABLE t (k INT, v VARCHAR(9));"
              "INSERT INTO t VALUES (1, 'a'), (1, 'a'), (1, 'a'), (2, 'b\t''\\n'), (NULL, NULL)");
  copy.target.execute(
      "DELETE FROM t WHERE k = 1 LIMIT 2; INSERT INTO t SELECT * FROM t WHERE k = 2");
  CHECK(verify(copy.job).lines == lines{"missing | t | k=1, v='a' | 2 rows",
                                        R"(surplus | t | k=2, v='b\x09\'\x0a' | 1 row)"});

  SECTION("and mends them, so that the job can still copy the table again") {
    copy.source.execute("SET sql_log_bin = 0; INSERT INTO t VALUES (7, 'unlogged'), (8, '')");
    copy.target.execute("DELETE FROM t WHERE k = 2 LIMIT 1");
    copy.check_repair();
    CHECK_NOTHROW(copy.copy_again());
    CHECK(copy.differences() == "");
  }
  SECTION("also if the log has gone on about other things") {
    copy.source.execute("FLUSH BINARY LOGS");
    copy.check_repair();
  }
  SECTION("but adds no row that the job has yet to deliver") {
    copy.source.execute("INSERT INTO t VALUES (3, 'c')");
    const auto refused = verify(copy.job, {"--repair"}, GENERATE(true, false));
    CHECK(refused.code == 3);
    CHECK_THAT(refused.lines.at(0), Contains("left: without a key"));
    copy.job.catch_up();
    copy.check_repair();
  }
}

TEST_CASE("verify reports what a stopped job has yet to deliver", "[verify]") {
  copied copy(three_rows);
  copy.source.execute("UPDATE t SET v = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2");
  const auto found = verify(copy.job, {"--patience", "200ms"});
  CHECK(found.lines == lines{"changed | t | id=1 | v", "surplus | t | id=2 | 1 row"});
  CHECK(verify(copy.job, {"--repair", "--patience", "200ms"}).code == 0);
  CHECK(copy.differences() == "");
  copy.job.catch_up();
  CHECK(copy.differences() == "");
}

TEST_CASE("verify reports tables and columns that are missing or do not fit", "[verify]") {
  copied copy(three_rows + "CREATE TABLE u LIKE t; CREATE TABLE w LIKE t; CREATE TABLE x LIKE t;"
                           "INSERT INTO w SELECT * FROM t; INSERT INTO x SELECT * FROM t");
  copy.target.execute(
      "DROP TABLE u; ALTER TABLE t DROP v; DELETE FROM t WHERE id = 1;"
      "ALTER TABLE w DROP PRIMARY KEY; INSERT INTO w VALUES (2, 'b');"
      "ALTER TABLE x MODIFY id DECIMAL(12, 2), MODIFY v TEXT CHARSET utf16, ADD own INT");
  auto found = verify(copy.job, {"--repair"});
  CHECK(found.code == 3);
  CHECK_THAT(found.log, Contains("x: not compared: own, which the job does not write"));
  CHECK_THAT(found.lines.back(), Catch::StartsWith("unfit | w |") && Contains("no key"));
  found.lines.pop_back();
  CHECK(found.lines == lines{"missing | t | id=1 | 1 row | left: the table does not fit",
                             "missing-column | t | v", "missing-table | u",
                             "surplus | w | id=2 | 1 row | left: the table does not fit"});
}

TEST_CASE("verify shows what lenient has kept, and a repair leaves it", "[verify]") {
  copied copy(three_rows + "CREATE TABLE u LIKE t; CREATE TABLE w LIKE t;"
                           "INSERT INTO w SELECT * FROM t",
              "lenient");
  copy.follow("ALTER TABLE w RENAME COLUMN v TO renamed");
  const auto kept = verify(copy.job);
  CHECK(complaints(kept) == "");
  CHECK_THAT(kept.log, Contains("w: not compared: v, which the job does not write"));

  copy.follow("TRUNCATE t; INSERT INTO t VALUES (1, 'a'), (2, 'again'); DROP TABLE u");
  CHECK(verify(copy.job, {}, false).lines ==
        lines{"surplus | t | id=3 | 1 row", "surplus-table | u | the source has no such table"});
  const auto found = verify(copy.job, {"--repair"});
  CHECK(found.code == 3);
  CHECK(found.lines ==
        lines{"surplus | t | id=3 | 1 row | left: it may have been kept through a TRUNCATE or DROP",
              "surplus-table | u | a DROP was not applied"});
  CHECK(copy.target_rows("t") == 3);
}

TEST_CASE("verify does not take a table that it may not read for one that is gone", "[verify]") {
  for (const bool merges : {false, true}) {
    CAPTURE(merges);
    copy_scenario copy;
    if (merges)
      copy.job.rules = fmt::format(
          "route:\n  - source-table: {0}.\\.*\n    sink-table: {0}.merged\n", copy.database);
    copy.source.execute(three_rows + "CREATE TABLE u LIKE t; INSERT INTO u VALUES (4, 'd')");
    copy.job.catch_up();
    copy.source.execute(
        fmt::format("CREATE USER {0} IDENTIFIED BY 'narrow'; GRANT SELECT ON t TO {0};"
                    "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {0}",
                    copy.database));
    copy.job.source["username"] = copy.database;
    copy.job.source["password"] = "narrow";
    for (const bool sees_state : {true, false}) {
      CAPTURE(sees_state);
      const auto found = verify(copy.job, {"--repair", "--patience", "200ms"}, sees_state);
      if (merges && !sees_state) {
        CHECK_THAT(complaints(found),
                   Contains("left: it may be of a merged table that the account"));
      } else {
        CHECK(found.code == 1);
        CHECK(found.lines.empty());
        CHECK_THAT(found.log, Contains(fmt::format("GRANT SELECT ON `{}`.`u`", copy.database)));
      }
      CHECK(copy.target_rows(merges ? "merged" : "u") == (merges ? 4 : 1));
    }
  }
}

TEST_CASE("an item of tables that matches nothing is warned of") {
  copied copy(three_rows);
  copy.job.source["tables"] = fmt::format("{0}.t, {0}.misspelt", copy.database);
  auto run = copy.job.start({"--until-caught-up"});
  run.wait_for_success();
  CHECK_THAT(run.log(), Contains(fmt::format("matches '{}.misspelt'", copy.database)) &&
                            !Contains(fmt::format("matches '{}.t'", copy.database)));
}

TEST_CASE("with --keep-surplus a repair removes only the job's rows, and notes its own",
          "[verify]") {
  copied copy(three_rows);
  copy.target.execute("INSERT INTO t VALUES (9, 'theirs')");
  copy.source.execute("SET sql_log_bin = 0; DELETE FROM t WHERE id = 1;"
                      "INSERT INTO t VALUES (4, 'd')");
  CHECK(verify(copy.job, {"--repair", "--keep-surplus"}).lines ==
        lines{"missing | t | id=4 | 1 row | mended", "surplus | t | id=1 | 1 row | mended",
              "surplus | t | id=9 | 1 row | left: --keep-surplus"});
  copy.source.execute("DELETE FROM t WHERE id = 4");
  copy.copy_again();
  CHECK(copy.target.column("SELECT id FROM t") == lines{"2", "3", "9"});
}

TEST_CASE("verify names rows that the sink keeps on purpose", "[verify]") {
  copied copy(three_rows);
  copy.job.sink["sink.ignore-delete"] = "true";
  copy.follow("DELETE FROM t WHERE id = 1");
  const auto found = verify(copy.job, {"--repair"});
  CHECK(complaints(found) == "");
  CHECK_THAT(found.log, Contains("as the job's rules allow: 1 row") && !Contains(": equal"));
  CHECK(copy.target_rows("t") == 3);
}

TEST_CASE("verify does not succeed where it compares nothing", "[verify]") {
  copy_scenario copy;
  CHECK(verify(copy.job).code == 1);
  copy.job.sink["password"] = "wrong-secret";
  const auto refused = verify(copy.job);
  CHECK(refused.code == 1);
  CHECK_THAT(refused.log, Contains("Access denied") && !Contains("wrong-secret"));
  CHECK(verify(copy.job, {"--patience", "long"}).code == 2);
  copy.job.sink = {{"type", "blackhole"}};
  CHECK(verify(copy.job).code == 2);
}

} // namespace tailrace::testing
