// A target prints the emoji in its labels as `?`, just as a source does.

#include "support/routed_scenario.hpp"
#include "support/sql_scenario.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace tailrace::testing {

TEST_CASE("labels with emoji reach a merged table", "[routing]") {
  const auto* key = GENERATE("PRIMARY KEY", "");
  CAPTURE(key);
  routed_scenario copy{"route: [{source-table: '$db.s\\d', sink-table: $lake.t}]"};
  copy.follow(fmt::format("CREATE TABLE s1 (id INT {}, e ENUM('🌿', '🌾') COLLATE utf8mb4_bin, "
                          "s SET('🌿', '🌾') COLLATE utf8mb4_bin, "
                          "g ENUM('up 👍', 'down 👎') COLLATE utf8mb4_general_ci);"
                          "INSERT INTO s1 VALUES (1, 1, 1, 1), (2, 2, 2, 2), (3, 2, 3, 1)",
                          key));
  CHECK(copy.difference("s1", "$lake.t") == "");
  copy.follow("DELETE FROM s1 WHERE id = 3; UPDATE s1 SET e = 2, s = 3 WHERE id = 1");
  CHECK(copy.difference("s1", "$lake.t") == "");
}

TEST_CASE("sql: text with emoji goes into the label that it spells, and into no other", "[sql]") {
  const std::string collation = GENERATE("bin", "0900_ai_ci", "general_ci");
  CAPTURE(collation);
  sql_scenario job;
  job.source.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9))");
  job.target.execute(fmt::format(
      "CREATE TABLE t (id INT PRIMARY KEY, v ENUM('a', '🌿') COLLATE utf8mb4_{})", collation));
  const std::string columns = "(id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED)";
  job.script = "CREATE TABLE s " + columns + job.on_source("t") + "CREATE TABLE d " + columns +
               job.on_target("t") + "INSERT INTO d SELECT * FROM s;";
  if (collation != "general_ci") {
    job.source.execute("INSERT INTO t VALUES (1, '🌿')");
    job.catch_up();
    CHECK(job.target.number("SELECT COUNT(*) FROM t WHERE v = 2") == 1);
  }
  job.source.execute("INSERT INTO t VALUES (2, '🌾')");
  CHECK_THAT(job.log_of_failing_run(),
             Catch::Contains("column `v`") || Catch::Contains("column 'v'"));
  CHECK(job.target.number("SELECT COUNT(*) FROM t WHERE id = 2") == 0);
}

} // namespace tailrace::testing
