// Writes that reach a captured MyISAM table through a MERGE table which the job leaves out.

#include "support/binlog.hpp"

#include <catch2/catch.hpp>

namespace tailrace::testing {
namespace {

using Catch::Contains;

const std::string merging = " (id INT PRIMARY KEY) ENGINE = MERGE INSERT_METHOD = LAST UNION = ";

struct merge_scenario : copy_scenario {
  merge_scenario() {
    job.source["tables"] = database + ".part";
    source.execute("CREATE TABLE part (id INT PRIMARY KEY) ENGINE = MyISAM;"
                   "CREATE TABLE other LIKE part; INSERT INTO part VALUES (1);"
                   "CREATE TABLE old" +
                   merging + "(other, part)");
    job.catch_up();
  }

  void check_equal() {
    CHECK(target_server.connect(database).column("SELECT id FROM part ORDER BY id") ==
          source.column("SELECT id FROM part ORDER BY id"));
  }
};

} // namespace

TEST_CASE("a write through a MERGE table stops the job until its tables are copied again",
          "[merge]") {
  const auto history = GENERATE(
      as<std::string>{}, "INSERT INTO old VALUES (2)", "RENAME TABLE old TO brief; TRUNCATE brief",
      "CREATE TABLE brief LIKE old; DELETE FROM brief WHERE id = 1; DROP TABLE brief",
      "CREATE TABLE b" + merging +
          "(other); ALTER TABLE b UNION (part), RENAME brief; UPDATE brief SET id = 3");
  CAPTURE(history);
  merge_scenario copy;
  copy.source.execute(history);
  CHECK_THAT(failure_log(copy.job),
             Contains(".part") && Contains("MERGE table") && Contains("--resnapshot"));
  copy.copy_again();
  copy.check_equal();
}

TEST_CASE("a MERGE table that leads to no captured table does not stop the job", "[merge]") {
  merge_scenario copy;
  copy.source.execute("CREATE TABLE plain LIKE old; ALTER TABLE plain ENGINE = InnoDB;"
                      "INSERT INTO plain VALUES (2);"
                      "ALTER TABLE old UNION = (other); INSERT INTO old VALUES (3);"
                      "INSERT INTO part VALUES (4)");
  copy.job.catch_up();
  copy.check_equal();
}

} // namespace tailrace::testing
