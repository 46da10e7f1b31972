// Sources of other versions and settings than those of the remaining tests.

#include "support/binlog.hpp"
#include "support/sql_case.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <future>
#include <set>

namespace tailrace::testing {
namespace {

using Catch::Contains;

/// Tells whether the server cannot run the case, mostly for lack of syntax.
bool is_beyond(const std::string& version, const std::string& name) {
  static const std::map<std::string, std::set<std::string>> lacking{
      {"5.7",
       {"chunk-key-padding-and-expansions",
        "chunk-key-prefix-set-bit-and-decimal",
        "ddl-defaults-of-odd-types-and-modes",
        "ddl-defaults-that-only-the-source-knows",
        "ddl-foreign-keys-come-and-go",
        "ddl-generated-invisible-key-comes-and-goes",
        "ddl-odd-statements",
        "ddl-rename-chains-and-name-reuse",
        "ddl-timestamp-defaults-and-clocks",
        "ddl-type-changes-rewrite-values",
        "ddl-unique-keys-and-collations-change",
        "expressions-of-another-session",
        "generated-dates-of-the-session",
        "geometry-indexes-and-empty-shapes",
        "json-numbers-keys-and-depth",
        "keyless-table-with-lookalike-rows",
        "multi-table-and-bulk-statements",
        "row-image-minimal-omits-defaults",
        "values-that-a-strict-session-refuses",
        "wide-tables-and-long-names",
        "xa-across-ddl-and-phases",
        "chunk-key-binary-and-temporal",
        "chunk-key-case-and-accent-insensitive",
        "chunk-key-composite-and-skewed",
        "chunk-key-sparse-negative-unsigned",
        "compressed-transactions",
        "ddl-add-column-default-on-existing-rows",
        "ddl-column-order-and-renames",
        "ddl-create-rename-drop-truncate",
        "ddl-indexes-checks-and-routines",
        "ddl-partitions",
        "generated-and-invisible-columns",
        "geometry-with-srid",
        "json-partial-updates",
        "keyless-table-with-duplicates",
        "primary-key-updates-and-swaps",
        "time-negative-and-fractional",
        "tinyint1-bit-and-year-zero",
        "unique-key-value-swaps"}},
      // It has no MD5, checks foreign keys more strictly, and this build crashes when it makes a
      // multi-valued index.
      {"9.6.0",
       {"ddl-foreign-keys-come-and-go", "foreign-key-matches-by-collation",
        "foreign-key-update-cascade-and-set-null", "chunk-key-binary-and-temporal",
        "compressed-transactions", "ddl-indexes-checks-and-routines"}},
      {mariadb,
       {"chunk-key-padding-and-expansions",
        "ddl-defaults-of-odd-types-and-modes",
        "ddl-defaults-that-only-the-source-knows",
        "ddl-generated-invisible-key-comes-and-goes",
        "ddl-odd-statements",
        "ddl-partition-exchange-and-keyless",
        "ddl-rename-chains-and-name-reuse",
        "ddl-timestamp-defaults-and-clocks",
        "ddl-type-changes-rewrite-values",
        "ddl-unique-keys-and-collations-change",
        "expressions-of-another-session",
        "generated-dates-of-the-session",
        "charsets-wide-and-with-backslash-bytes",
        "generated-columns-alone",
        "generated-columns-of-the-session",
        "generated-from-padded-char",
        "geometry-indexes-and-empty-shapes",
        "json-numbers-keys-and-depth",
        "keyless-table-with-lookalike-rows",
        "values-that-a-strict-session-refuses",
        "xa-across-ddl-and-phases",
        "chunk-key-case-and-accent-insensitive",
        "ddl-indexes-checks-and-routines",
        "generated-and-invisible-columns",
        "geometry-with-srid",
        "json-partial-updates",
        "primary-key-updates-and-swaps",
        "charsets-latin1-gbk-big5-utf16-emoji",
        "compressed-transactions",
        "json-large-opaque-and-big-ints",
        "time-negative-and-fractional"}},
  };
  return lacking.contains(version) && lacking.at(version).contains(name);
}

void check_case(const std::string& name, mysql_server& source, mysql_server& target,
                const environment& variables = {}) {
  CAPTURE(name);
  const auto outcome = [&] {
    copy_scenario copy(source, target);
    copy.job.variables = variables;
    return run_case(load_case(name), copy);
  };
  try {
    CHECK(outcome() == "");
  } catch (const std::runtime_error& error) {
    FAIL_CHECK(error.what());
  }
}

/// With no replica to acknowledge it, a commit stays between the binlog and InnoDB.
void check_low_mark(const std::string& version, mysql_server& server) {
  const std::string prefix = version == "9.6.0" ? "rpl_semi_sync_source_" : "rpl_semi_sync_master_";
  copy_scenario copy(server);
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1)");
  if (version != mariadb)
    copy.source.execute(version == "9.6.0"
                            ? "INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'"
                            : "INSTALL PLUGIN rpl_semi_sync_master SONAME 'semisync_master.so'");
  copy.source.execute(
      fmt::format("SET GLOBAL {0}timeout = 600000, GLOBAL {0}wait_point = AFTER_SYNC", prefix));
  // MariaDB logs a checkpoint event within a second of this, and moves its snapshots' place there.
  copy.source.execute("INSERT INTO t VALUES (2, 1); FLUSH BINARY LOGS");
  std::future<void> commit;
  std::optional<scoped_global> semi_sync(std::in_place, server, prefix + "enabled", "ON");
  commit = std::async(std::launch::async,
                      [&] { server.connect(copy.database).execute("UPDATE t SET v = 2"); });
  wait_until("the commit to stall",
             [&] { return copy.source.status(prefix + "wait_sessions") == 1; });
  if (version == mariadb)
    wait_until("the checkpoint event", [&] {
      const auto file = binlog_end(copy.source).file;
      return std::ranges::any_of(copy.source.rows("SHOW BINLOG EVENTS IN '" + file + "'"),
                                 [&](const sql_row& event) { return event.back() == file; });
    });
  auto run = copy.job.start({"--until-caught-up"});
  CHECK_FALSE(holds_within(500ms, [&] { return !run.running(); }));
  semi_sync.reset();
  commit.get();
  run.wait_for_success();
  CHECK(copy.differences() == "");
}

void check_collation(mysql_server& source) {
  copy_scenario copy(source);
  copy.source.execute("CREATE TABLE copied (v VARCHAR(9) PRIMARY KEY) CHARSET utf8mb4");
  copy.job.catch_up();
  copy.source.execute("CREATE TABLE logged (v VARCHAR(9) PRIMARY KEY) CHARSET utf8mb4");
  copy.job.catch_up();
  const auto* query =
      "SELECT collation_name FROM information_schema.columns WHERE table_schema = DATABASE()";
  CHECK(copy.target_server.connect(copy.database).column(query) == copy.source.column(query));
}

void check_version(const std::string& version) {
  mysql_server source({.version = version});
  for (const auto* name :
       {"binary-trailing-zeros-and-long-char", "charsets-latin1-gbk-big5-utf16-emoji",
        "compressed-transactions", "dates-zero-partial-and-pre-1582",
        "ddl-column-order-and-renames", "ddl-create-rename-drop-truncate",
        "decimal-65-30-and-negatives", "enum-set-odd-members",
        "ddl-add-column-default-on-existing-rows", "foreign-key-delete-cascade", "gh-ost-cut-over",
        "json-large-opaque-and-big-ints", "savepoint-rollback", "time-negative-and-fractional",
        "xa-commit-and-rollback"})
    if (!is_beyond(version, name))
      check_case(name, source, shared_target());
  check_collation(source);
  CHECK(copy_across_rotations(source) == "");
  check_low_mark(version, source);
  if (version != mariadb) {
    INFO("without GTIDs");
    mysql_server anonymous({.version = version, .gtids = false});
    CHECK(copy_across_rotations(anonymous) == "");
    check_low_mark(version, anonymous);
  }
}

} // namespace

TEST_CASE("MySQL 5.7 is a source", "[versions]") {
  check_version("5.7");
}

TEST_CASE("MySQL 8.0 is a source", "[versions]") {
  check_version("8.0.33");
}

TEST_CASE("MySQL 9.6 is a source", "[versions]") {
  check_version("9.6.0");
}

TEST_CASE("MariaDB 10.11 is a source", "[versions]") {
  check_version(mariadb);
}

TEST_CASE("what only MariaDB has, and cannot be read, is refused by name", "[versions]") {
  const auto [definition, named] = GENERATE(table<const char*, const char*>(
      {{"TABLE t (id INT PRIMARY KEY) WITH SYSTEM VERSIONING", "SYSTEM VERSIONED"},
       {"SEQUENCE t", "SEQUENCE"}}));
  copy_scenario copy(shared_source({.version = mariadb}));
  copy.source.execute(std::string{"CREATE "} + definition);
  CHECK_THAT(failure_log(copy.job), Contains(named) && Contains("tables.exclude"));
}

TEST_CASE("a table of the engine MERGE is refused by name", "[versions]") {
  copy_scenario copy;
  copy.source.execute("CREATE TABLE part (id INT PRIMARY KEY) ENGINE = MyISAM;"
                      "CREATE TABLE whole (id INT PRIMARY KEY) ENGINE = MERGE UNION = (part)");
  CHECK_THAT(failure_log(copy.job), Contains(".whole") && Contains("tables.exclude"));
}

TEST_CASE("a CSV table with a FLOAT is refused by name", "[versions]") {
  copy_scenario copy;
  copy.source.execute("CREATE TABLE t (f FLOAT NOT NULL) ENGINE = CSV");
  CHECK_THAT(failure_log(copy.job), Contains(".t") && Contains("DOUBLE"));
}

TEST_CASE("MariaDB's UUID, INET4 and INET6 columns arrive as their text", "[versions]") {
  copy_scenario copy(shared_source({.version = mariadb}));
  const auto follow = [&](const std::string& statements) {
    copy.source.execute(statements);
    copy.job.catch_up();
    CHECK(copy.differences() == "");
  };
  // Each group of an address is zero or not, in every pattern.
  const auto insert = [](std::string_view table, int first) {
    return fmt::format("INSERT INTO {0} (id, n, four, six) SELECT UUID(), n + {1}, INET_NTOA((n - "
                       "1) << n % 24), CAST(CONCAT_WS(':', n & 1, n & 2, n & 4, n & 8, n & 16, "
                       "IF(n & 32, 'ffff', 0), HEX(n & 64), HEX(n & 128)) AS INET6) FROM {2};",
                       table, first, numbers(256));
  };
  follow("CREATE TABLE by_uuid (id UUID PRIMARY KEY DEFAULT UUID(), n INT, four INET4, six INET6);"
         "CREATE TABLE by_number (id UUID, n INT PRIMARY KEY, four INET4, six INET6);" +
         insert("by_uuid", 0) + insert("by_number", 0));
  follow(insert("by_uuid", 1000) + insert("by_number", 1000) +
         "UPDATE by_uuid SET id = '00112233-4455-1677-8800-000000000000' WHERE n = 1;"
         "DELETE FROM by_uuid WHERE n % 3 = 0");
  follow("ALTER TABLE by_number ADD later UUID NOT NULL, MODIFY six VARBINARY(16);"
         "CREATE TABLE logged (id INET6 PRIMARY KEY); INSERT INTO logged VALUES ('::1'), ('1::')");
  copy.copy_again();
  CHECK(copy.differences() == "");
}

TEST_CASE("MariaDB may lose a foreign key in a rename, which then does not cascade", "[versions]") {
  copy_scenario copy(shared_source({.version = mariadb}));
  copy.source.execute("CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1), (2);"
                      "CREATE TABLE c (p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);"
                      "INSERT INTO c VALUES (1), (2)");
  auto run = copy.job.start();
  copy.wait_until_equal(run);
  copy.source.execute(
      "ALTER TABLE c RENAME TO d, ALGORITHM = COPY, ADD n INT; DELETE FROM p WHERE id = 1");
  CHECK_NOTHROW(copy.wait_until_equal(run));
}

TEST_CASE("MariaDB's columns that the log stores in other ways stop the job", "[versions]") {
  const std::string column = GENERATE("TEXT COMPRESSED", "TEXT UNIQUE");
  CAPTURE(column);
  copy_scenario copy(shared_source({.version = mariadb}));
  copy.job.sink = {{"type", "blackhole"}};
  copy.job.source["scan.startup.mode"] = "specific-offset";
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, v " + column + ")");
  copy.job.source["scan.startup.specific-offset.gtid-set"] =
      copy.source.text("SELECT @@gtid_binlog_pos");
  copy.source.execute("INSERT INTO t VALUES (1, REPEAT('x', 500))");
  CHECK_THAT(failure_log(copy.job), Contains("definition of " + copy.database + ".t"));
}

TEST_CASE("types whose cases need newer syntax arrive from 5.7 and MariaDB", "[versions]") {
  const auto version = GENERATE(as<std::string>{}, "5.7", mariadb);
  CAPTURE(version);
  copy_scenario copy(shared_source({.version = version}));
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, j JSON, a TIME(1), b TIME(6), g POINT, "
                      "twice INT AS (id * 2) VIRTUAL, y YEAR, f BIT(9))");
  for (const int id : {1, 2}) {
    copy.source.execute(
        fmt::format("INSERT INTO t VALUES ({}, JSON_OBJECT('k', JSON_ARRAY('🌊', 2.5, 1e0)), "
                    "'-0:00:00.3', '-838:59:58.999999', POINT(1, 2), DEFAULT, 0, 257)",
                    id));
    copy.job.catch_up();
    CHECK(copy.differences() == "");
  }
}

TEST_CASE("every case passes from every version", "[.][soak]") {
  const std::string version = GENERATE(as<std::string>{}, "5.7", "8.0.33", "9.6.0", mariadb);
  CAPTURE(version);
  mysql_server source({.version = version});
  for (const auto& name : case_names())
    if (!is_beyond(version, name))
      check_case(name, source, shared_target());
}

TEST_CASE("F21: every case passes between servers that differ", "[.][soak]") {
  const std::string metadata = GENERATE("MINIMAL", "FULL");
  CAPTURE(metadata);
  mysql_server source({.flags = {"--default-time-zone=SYSTEM", "--binlog-row-metadata=" + metadata,
                                 "--sql-mode=ANSI_QUOTES,STRICT_TRANS_TABLES"},
                       .variables = {{"TZ", "America/New_York"}}});
  mysql_server target({.flags = {"--default-time-zone=SYSTEM", "--character-set-server=latin1",
                                 "--collation-server=latin1_swedish_ci",
                                 "--sql-mode=ANSI_QUOTES,STRICT_TRANS_TABLES"},
                       .variables = {{"TZ", "Europe/Berlin"}}});
  for (const auto& name : case_names()) {
    // This case turns ANSI_QUOTES on and off itself, and takes the default for off.
    std::optional<scoped_global> plain_quotes;
    if (name == "ddl-comments-and-ansi-quotes")
      plain_quotes.emplace(source, "sql_mode", "'STRICT_TRANS_TABLES'");
    check_case(name, source, target, {{"TZ", "Asia/Kolkata"}});
  }
}

} // namespace tailrace::testing
