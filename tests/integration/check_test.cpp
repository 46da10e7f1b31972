// `tailrace check`, and the same checks at the start of `tailrace run`.

#include "support/copy_scenario.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

namespace tailrace::testing {
namespace {

using Catch::Contains;

struct outcome {
  int code = 0;
  std::string log;
  std::string output;

  [[nodiscard]] std::size_t count(std::string_view text) const {
    std::size_t found = 0;
    for (auto at = log.find(text); at != std::string::npos; at = log.find(text, at + 1))
      ++found;
    return found;
  }

  /// Those of its remedies that start with one of `verbs`.
  [[nodiscard]] std::vector<std::string> statements(std::string_view verbs) const {
    const RE2 statement{fmt::format("((?:{}) [^;\n]*);", verbs)};
    std::vector<std::string> found;
    re2::StringPiece rest{log};
    for (std::string each; RE2::FindAndConsume(&rest, statement, &each);)
      found.push_back(each);
    return found;
  }
};

struct checked_job : copy_scenario {
  explicit checked_job(mysql_server& from = shared_source(), mysql_server& to = shared_target())
      : copy_scenario(from, to) {
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20)); "
                   "INSERT INTO t VALUES (1, 'one')");
  }

  [[nodiscard]] outcome call(const std::string& verb, arguments flags = {}) const {
    const auto file = folder / (job.script.empty() ? "job.yaml" : "job.sql");
    write_file(file, job.script.empty() ? job.yaml() : job.script);
    flags.insert(flags.begin(), {tailrace_program(), verb, file});
    if (verb == "run")
      flags.insert(flags.end(), {"--until-caught-up", "--state-dir", job.state_dir()});
    child_process process{flags};
    outcome result{process.wait(), process.log(), process.output()};
    CHECK_THAT(result.log + result.output, !Contains("hush-"));
    return result;
  }

  /// Gives the job an account of its own on `server`, with only what `grants` say of `{user}`.
  void use_account(job_options& end, const mysql_server& server, const std::string& grants) const {
    const auto user = database + (&end == &job.source ? "_r" : "_w");
    server.connect().execute(
        fmt::format(fmt::runtime("CREATE USER {user} IDENTIFIED BY 'hush-own'; " + grants),
                    fmt::arg("user", user), fmt::arg("db", database)));
    end["username"] = user;
    end["password"] = "hush-own";
  }

  /// The options of a SQL table on the source or the target.
  [[nodiscard]] std::string with(const job_options& end, std::string_view connector,
                                 std::string_view table) const {
    return fmt::format("WITH ('connector' = '{}', 'hostname' = '{}', 'port' = '{}', 'username' = "
                       "'{}', 'password' = '{}', 'database-name' = '{}', 'table-name' = '{}');\n",
                       connector, end.at("hostname"), end.at("port"), end.at("username"),
                       end.at("password"), database, table);
  }

  void check_passes() const {
    const auto checked = call("check");
    CAPTURE(checked.log);
    CHECK(checked.code == 0);
    CHECK(checked.count("error: ") == 0);
  }

  temp_dir folder;
};

TEST_CASE("check: a sound job passes in silence, and nothing is changed") {
  const checked_job copy;
  auto target = copy.target_server.connect();
  const auto written = target.text("SELECT @@gtid_executed");
  const auto checked = copy.call("check", {"--cluster"});
  CHECK(checked.code == 0);
  CHECK_THAT(checked.log, Catch::Matches("[^\n]* its servers are ready; it reads 1 table\n"));
  CHECK(checked.output.empty());
  CHECK(target.text("SELECT @@gtid_executed") == written);
}

TEST_CASE("check: each ordinary mistake gives one message that says what to do, in run too") {
  std::optional<mysql_server> own_source;
  std::optional<checked_job> made;
  std::optional<scoped_global> setting;
  const auto mistake =
      GENERATE(as<std::string>{}, "source password", "target password", "username", "port",
               "binlog off", "binlog format", "replication grant", "select grant", "insert grant",
               "option", "table pattern", "target column", "transform", "read-only", "loop");
  if (mistake == "binlog off")
    own_source.emplace(server_settings{.gtids = false, .flags = {"--skip-log-bin"}});
  auto& copy = made.emplace(own_source ? *own_source : shared_source());
  auto& job = copy.job;
  const auto unused_port = loopback_socket::bind();
  int code = 1;
  std::string advice;
  if (mistake.ends_with("password")) {
    (mistake.starts_with("source") ? job.source : job.sink)["password"] = "hush-wrong";
    advice = "check username and password";
  } else if (mistake == "username") {
    job.source["username"] = "misspelled";
    advice = "check username";
  } else if (mistake == "port") {
    job.sink["port"] = std::to_string(unused_port.port());
    job.sink["connect.max-retries"] = "0";
    advice = "check hostname and port";
  } else if (mistake == "binlog off") {
    advice = "log_bin";
  } else if (mistake == "binlog format") {
    setting.emplace(copy.source_server, "binlog_format", "'MIXED'");
    advice = "binlog_format = 'ROW';";
  } else if (mistake == "replication grant") {
    copy.use_account(job.source, copy.source_server, "GRANT SELECT ON *.* TO {user}");
    advice = "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO";
  } else if (mistake == "select grant") {
    copy.use_account(job.source, copy.source_server,
                     "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {user}");
    advice = "GRANT SELECT ON *.* TO";
  } else if (mistake == "insert grant") {
    copy.use_account(job.sink, copy.target_server,
                     "GRANT SELECT, UPDATE, CREATE, ALTER, DROP ON {db}.* TO {user}");
    advice = fmt::format("GRANT DELETE, INSERT ON `{}`.* TO", copy.database);
  } else if (mistake == "option") {
    job.source["scan.startup.mod"] = "initial";
    advice = "scan.startup.mode";
    code = 2;
  } else if (mistake == "table pattern") {
    job.source["tables"] = copy.database + ".tt";
    advice = "check tables";
  } else if (mistake == "target column") {
    copy.prepare_target("CREATE TABLE t (id INT PRIMARY KEY)");
    advice = "ADD COLUMN `name` varchar(20)";
  } else if (mistake == "transform") {
    job.rules = fmt::format("transform:\n  - source-table: {}.t\n    projection: id, nane\n",
                            copy.database);
    advice = "'name'";
  } else if (mistake == "read-only") {
    setting.emplace(copy.target_server, "read_only", "ON");
    advice = "SET GLOBAL read_only = OFF;";
  } else {
    job.sink = mysql_sink(copy.source_server);
    advice = "point the sink at another server";
  }
  for (const auto* verb : {"check", "run"}) {
    const auto result = copy.call(verb);
    CAPTURE(mistake, verb, result.log);
    CHECK(result.code == code);
    CHECK(result.count("remedy: ") == 1);
    CHECK_THAT(result.log, Contains(advice));
  }
}

TEST_CASE("check: all problems come at once, and their statements fix them") {
  checked_job copy;
  copy.source.execute("CREATE TABLE u (id INT PRIMARY KEY, at DATETIME(6), n INT, note TEXT);"
                      "CREATE TABLE v (id INT PRIMARY KEY); CREATE TABLE bag (n INT);"
                      "INSERT INTO u VALUES (1, NOW(6), 1, 'x'), (2, NOW(6), 1, 'y')");
  auto target = copy.prepare_target(
      "CREATE TABLE renamed (id INT NOT NULL, name VARCHAR(2));"
      "CREATE TABLE u (id INT PRIMARY KEY, at DATETIME, n INT, UNIQUE KEY only_here (n));"
      "CREATE TABLE v (id INT PRIMARY KEY, own INT NOT NULL);"
      "CREATE TABLE bag (n INT) ENGINE=MyISAM");
  copy.job.rules =
      fmt::format("route:\n  - source-table: {0}.t\n    sink-table: {0}.renamed\n", copy.database);
  copy.use_account(copy.job.source, copy.source_server, "GRANT SELECT ON {db}.* TO {user}");
  copy.use_account(copy.job.sink, copy.target_server, "GRANT SELECT ON {db}.* TO {user}");
  const scoped_global retention{copy.source_server, "binlog_expire_logs_seconds", "3600"};

  const auto checked = copy.call("check");
  CAPTURE(checked.log);
  CHECK(checked.code == 1);
  CHECK(checked.count("error: ") == 6);
  CHECK_THAT(checked.log, Contains("for only 3600 seconds") && Contains("no primary key in"));
  const auto refused = copy.call("run");
  CHECK(refused.code == 1);
  CHECK_THAT(refused.log, Contains("the job has 6 problems"));

  for (const auto& each : checked.statements("GRANT|ALTER TABLE"))
    if (each.find("...") == std::string::npos)
      (each.find("_r`@") == std::string::npos ? target : copy.source).execute(each);
  const auto narrow = copy.call("check");
  CAPTURE(narrow.log);
  CHECK(narrow.code == 0);
  target.execute(narrow.statements("ALTER TABLE `[^`]*`.`renamed`").at(0));
  CHECK(copy.job.catch_up().written == 3);
}

TEST_CASE("check: grants count through roles, patterns and entries for other hosts") {
  checked_job copy;
  const auto* grants = GENERATE(
      "CREATE ROLE {user}_o; GRANT ALL ON {db}.* TO {user}_o; GRANT {user}_o TO {user};"
      "SET DEFAULT ROLE ALL TO {user}",
      "GRANT SELECT, INSERT, DELETE, CREATE ON `{db:.2}_%`.* TO {user}",
      "GRANT SELECT, INSERT, DELETE, CREATE ON {db}.t TO {user}",
      "GRANT ALL ON {db}.* TO {user}; CREATE USER {user}@'127.0.0.1' IDENTIFIED BY 'hush-own'");
  CAPTURE(grants);
  copy.prepare_target("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20))");
  copy.use_account(copy.job.sink, copy.target_server, grants);
  copy.use_account(copy.job.source, copy.source_server,
                   "CREATE ROLE {user}_i, {user}_o; GRANT {user}_i TO {user}_o;"
                   "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {user}_i;"
                   "GRANT {user}_o TO {user}; SET DEFAULT ROLE ALL TO {user}");
  copy.check_passes();
  CHECK(copy.job.catch_up().written == 1);
  CHECK_THAT(copy.call("check", {"--cluster"}).log, Contains("ON `tailrace`.* TO"));

  copy.source.execute(fmt::format("SET DEFAULT ROLE NONE TO {}_r", copy.database));
  CHECK_THAT(copy.call("check").log, Contains("SET DEFAULT ROLE"));
}

TEST_CASE("check: a revoked database is found under global grants") {
  checked_job copy;
  const scoped_global revokes{copy.target_server, "partial_revokes", "ON"};
  copy.use_account(copy.job.sink, copy.target_server,
                   "GRANT ALL ON *.* TO {user}; REVOKE INSERT ON {db}.* FROM {user}");
  CHECK_THAT(copy.call("check").log, Contains(fmt::format("GRANT INSERT ON `{}`", copy.database)));
  copy.target_server.connect().execute(fmt::format("DROP USER {}_w", copy.database));
}

TEST_CASE("check: older servers") {
  const std::string version = GENERATE(std::string{"5.7"}, std::string{mariadb});
  CAPTURE(version);
  auto& server = shared_source({.version = version});
  checked_job from_old(server);
  from_old.check_passes();
  from_old.use_account(from_old.job.source, server, "GRANT SELECT ON *.* TO {user}");
  for (const auto& each : from_old.call("check").statements("GRANT"))
    from_old.source.execute(each);
  from_old.check_passes();

  checked_job to_old(shared_source(), server);
  to_old.source.execute("ALTER TABLE t CONVERT TO CHARSET utf8mb4 COLLATE utf8mb4_0900_as_cs");
  CHECK_THAT(to_old.call("check").log, Contains("lacks the collation utf8mb4_0900_as_cs"));
}

TEST_CASE("check: run refuses no job that would work") {
  checked_job copy;
  SECTION("its tables are gone since it last ran") {
    copy.job.catch_up();
    copy.source.execute("DROP TABLE t");
    CHECK(copy.call("check").code == 1);
    copy.job.catch_up();
    CHECK(copy.differences() == "");
  }
  SECTION("partial rows have not come yet") {
    const scoped_global image{copy.source_server, "binlog_row_image", "MINIMAL"};
    copy.check_passes();
    copy.job.sink = {{"type", "values"}};
    CHECK(copy.call("check").code == 1);
    const auto run = copy.call("run");
    CHECK(run.code == 0);
    CHECK_THAT(run.log, Contains("binlog_row_image = 'FULL';"));
  }
}

TEST_CASE("check: each table that a transform refuses is named") {
  checked_job copy;
  copy.source.execute("CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b LIKE a");
  copy.prepare_target("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20))");
  copy.job.rules = fmt::format(
      "transform:\n  - source-table: {}.\\.*\n    projection: id, UPPER(name) AS loud\n",
      copy.database);
  for (const auto* verb : {"check", "run"}) {
    const auto result = copy.call(verb);
    CAPTURE(verb, result.log);
    CHECK(result.count("remedy: ") == 3);
    CHECK_THAT(result.log, Contains(copy.database + ".a") && Contains(copy.database + ".b") &&
                               Contains("ADD COLUMN `loud`"));
  }
}

TEST_CASE("check: a SQL job's scans, lookups and targets") {
  checked_job copy;
  auto& job = copy.job;
  copy.use_account(job.sink, copy.target_server, "GRANT USAGE ON *.* TO {user}");
  const auto* keyed = "(id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED";
  job.script = fmt::format(
      "CREATE TABLE s {0}, at AS PROCTIME()) {1} CREATE TABLE d {0}) {2} CREATE TABLE o {0}) {3}"
      "CREATE TABLE x {0}) {4} CREATE TABLE p {0}) WITH ('connector' = 'blackhole');"
      "BEGIN STATEMENT SET; INSERT INTO o SELECT s.id, d.name FROM s JOIN d FOR SYSTEM_TIME AS OF "
      "s.at ON d.id = s.id; INSERT INTO p SELECT * FROM x; END;",
      keyed, copy.with(job.source, "mysql-cdc", "t"), copy.with(job.source, "mysql", "dim"),
      copy.with(job.sink, "mysql", "result"), copy.with(job.source, "mysql-cdc", "extra"));
  const auto first = copy.call("check");
  CAPTURE(first.log);
  CHECK(first.count("error: ") == 3);
  CHECK_THAT(first.log, Contains("matches the table `x`") && Contains(".dim"));

  auto target = copy.prepare_target(first.statements("GRANT").at(0));
  copy.source.execute("CREATE TABLE extra (id INT PRIMARY KEY); CREATE TABLE dim LIKE t;"
                      "INSERT INTO dim VALUES (1, 'found')");
  const auto second = copy.call("check");
  CAPTURE(second.log);
  CHECK(second.count("error: ") == 2);
  CHECK_THAT(second.log, Contains("the target has no such table") && Contains("name"));

  copy.source.execute("ALTER TABLE extra ADD name TEXT");
  target.execute("CREATE TABLE result (id INT PRIMARY KEY, name VARCHAR(9))");
  copy.check_passes();
  job.catch_up();
  CHECK(target.text("SELECT name FROM result") == "found");
}

TEST_CASE("explain: shows each node and no secret, as text and for Graphviz") {
  checked_job copy;
  auto& job = copy.job;
  const std::string odd = R"(a"b\N&amp;{<é)";
  std::vector<std::string> shown;
  SECTION("YAML") {
    job.source["tables.exclude"] = R"(a"b.\.*&amp;<é)";
    job.sink = {{"type", "mysql"}, {"url", "jdbc:mysql://127.0.0.1/d?user=u&password=hush-url"}};
    job.rules = "route:\n  - source-table: a.b\n    sink-table: c.d\n";
    shown = {"port=" + job.source["port"], "1 routes", "4 writers", R"(\.*&amp;)"};
  }
  SECTION("SQL") {
    job.script = fmt::format("CREATE TABLE s (id INT) {0} CREATE TABLE `{1}` (id INT) WITH "
                             "('connector' = 'print'); INSERT INTO `{1}` SELECT id + 1 FROM s;",
                             copy.with(job.source, "mysql-cdc", "t"), odd);
    shown = {"mysql-cdc", "table-name=t", "computes 1 columns", "print", odd};
  }
  const auto text = copy.call("explain");
  CHECK(text.code == 0);
  write_file(copy.folder / "job.dot", copy.call("explain", {"--format", "dot"}).output);
  child_process dot{{"dot", "-Tsvg", copy.folder / "job.dot"}};
  CHECK(dot.wait() == 0);
  CHECK(dot.log().empty());
  CHECK_THAT(dot.output(), Contains("class=\"edge\"") && Contains("&amp;amp;") && Contains("é"));
  for (const auto& each : shown)
    CHECK_THAT(text.output, Contains(each));
  CHECK(copy.call("explain", {"--format", "png"}).code == 2);
}

} // namespace
} // namespace tailrace::testing
