#include "support/routed_scenario.hpp"
#include "support/seed.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include <random>

namespace tailrace::testing {
namespace {

using Catch::Contains;
using texts = std::vector<std::string>;

const std::string merge = "\nroute: [{source-table: '$db.s\\d', sink-table: $lake.t}]";

std::string merge_with(std::string_view keys) {
  return fmt::format("transform: [{{source-table: '$db.s\\d', {}}}]{}", keys, merge);
}

constexpr auto by_shard = R"(projection: '\*, __table_name__ AS shard', primary-keys: 'shard, id')";

constexpr auto two_shards =
    "CREATE TABLE s1 (id INT PRIMARY KEY, v INT UNIQUE); CREATE TABLE s2 LIKE s1;"
    "INSERT INTO s1 VALUES (1, 1), (2, 2); INSERT INTO s2 VALUES (3, 1), (4, 2)";

std::string shard_difference(const routed_scenario& copy, const std::string& shard) {
  return copy.difference(shard, fmt::format("$lake.t WHERE shard = '{}'", shard));
}

} // namespace

TEST_CASE("a kill and a resnapshot remove nothing that should stay among merged shards",
          "[routing]") {
  const bool soft = GENERATE(true, false);
  routed_scenario copy{merge_with(fmt::format(
      R"(projection: '\*, __table_name__ AS shard, __data_event_type__ AS op',
         primary-keys: 'shard, id', converter-after-transform: '{}')",
      soft ? "SOFT_DELETE" : ""))};
  copy.job.source["scan.incremental.snapshot.chunk.size"] = "100";
  copy.job.source["scan.rate-limit.records-per-second"] = "2000";
  copy.job.pipeline["execution.checkpointing.interval"] = "50ms";
  copy.target_server.connect().execute(copy.expand(
      "CREATE DATABASE $lake; CREATE TABLE $lake.t (id INT, v INT, shard VARCHAR(64) COLLATE "
      "utf8mb4_bin, op TEXT, PRIMARY KEY (shard, id));"
      "INSERT INTO $lake.t VALUES (1, 0, 'other', 'x'), (5000, 0, 's1', 'x')"));
  copy.source.execute(
      fmt::format("CREATE TABLE s1 (id INT PRIMARY KEY, v INT); CREATE TABLE s2 LIKE s1;"
                  "INSERT INTO s1 SELECT n, n FROM {0}; INSERT INTO s2 SELECT n, -n FROM {0}",
                  numbers(1000)));
  {
    auto run = copy.job.start();
    run.run_until("a part of the copy",
                  [&] { return copy.on_target("SELECT id FROM $lake.t").size() > 2; });
    run.kill();
  }
  copy.job.source.erase("scan.rate-limit.records-per-second");
  copy.follow("UPDATE s1 SET v = 0 WHERE id % 3 = 0");
  copy.follow("DELETE FROM s1 WHERE id = 7; DELETE FROM s2 WHERE id = 8");
  copy.follow("SET sql_log_bin = 0; DELETE FROM s1 WHERE id = 9; SET sql_log_bin = 1",
              {"--resnapshot", "$db.s1"});
  copy.follow("DELETE FROM s2 WHERE id = 10", {"--resnapshot", R"($db.\.*)"});

  CHECK(copy.on_target("SELECT shard, id, v FROM $lake.t WHERE op LIKE '+_'") ==
        copy.on_source("SELECT 's1', s1.* FROM s1 UNION ALL SELECT 's2', s2.* FROM s2"));
  texts others{"other 1 0 x", "s1 5000 0 x"};
  if (soft)
    others.insert(others.end(), {"s1 7 7 -D", "s1 9 0 -D", "s2 10 -10 -D", "s2 8 -8 -D"});
  CHECK(copy.on_target("SELECT shard, id, v, op FROM $lake.t WHERE op NOT LIKE '+_'") == others);
}

TEST_CASE("a merged table that existed keeps its own collation and rows through an ALTER",
          "[routing]") {
  routed_scenario copy{merge_with(by_shard), "lenient"};
  copy.target_server.connect().execute(copy.expand(
      "CREATE DATABASE $lake; CREATE TABLE $lake.t (shard VARCHAR(20), id BIGINT, v INT, "
      "PRIMARY KEY (shard, id)); INSERT INTO $lake.t VALUES ('other', 1, 0)"));
  copy.follow(two_shards);
  copy.follow("ALTER TABLE s2 ADD w INT DEFAULT 3, MODIFY v DOUBLE; UPDATE s2 SET v = v / 4");
  CHECK(copy.on_target("SELECT * FROM $lake.t") ==
        texts{"other 1 0 NULL", "s1 1 1 NULL", "s1 2 2 NULL", "s2 3 0.25 3", "s2 4 0.5 3"});
}

TEST_CASE("shards may change their key one after another", "[routing]") {
  routed_scenario copy{merge};
  copy.follow(two_shards);
  for (const auto* shard : {"s1", "s2"})
    copy.follow(fmt::format("ALTER TABLE {0} DROP PRIMARY KEY, ADD PRIMARY KEY (id, v);"
                            "INSERT INTO {0} SELECT id, v + 10 FROM {0}",
                            shard));
  CHECK(copy.on_target("SELECT * FROM $lake.t") ==
        copy.on_source("SELECT * FROM s1 UNION ALL SELECT * FROM s2"));
  CHECK(copy.on_target("SHOW TABLES FROM $lake") == texts{"t", "t_kept_1"});
  copy.source.execute("CREATE TABLE s3 (code INT PRIMARY KEY)");
  CHECK_THAT(copy.log_of_failing_run(), Contains("it has the key (code)"));
}

TEST_CASE("shards with equal keys stop the job, which shows the transform that mends it",
          "[routing]") {
  routed_scenario copy{merge};
  copy.follow(two_shards);
  copy.follow("BEGIN; INSERT INTO s2 VALUES (2, 9); DELETE FROM s1 WHERE id = 2; COMMIT");
  copy.source.execute("INSERT INTO s2 VALUES (1, 7)");
  const auto log = copy.log_of_failing_run();
  CHECK(copy.on_target("SELECT * FROM $lake.t") == texts{"1 1", "2 9", "3 1", "4 2"});
  CHECK_THAT(log, Contains("both have the key id = 1"));

  std::string tables;
  std::string remedy;
  REQUIRE(RE2::PartialMatch(log, R"(--resnapshot '(.*)'\n((?:    .*\n){4}))", &tables, &remedy));
  RE2::GlobalReplace(&remedy, "(?m)^    ", "");
  copy.set_rules(remedy + merge);
  copy.follow("DO 0", {"--resnapshot", tables});
  CHECK(copy.on_target("SELECT source_table, id, v FROM $lake.t") ==
        copy.on_source("SELECT 's1', s1.* FROM s1 UNION ALL SELECT 's2', s2.* FROM s2"));
}

TEST_CASE("keys collide as the target's collation has it, but may move during a gap", "[routing]") {
  routed_scenario copy{merge};
  copy.follow("CREATE TABLE s1 (k VARCHAR(9) PRIMARY KEY, v INT); CREATE TABLE s2 LIKE s1;"
              "INSERT INTO s1 VALUES ('café', 1), ('moves', 1); INSERT INTO s2 VALUES ('back', 2)");
  copy.follow("DELETE FROM s1 WHERE k = 'moves'; INSERT INTO s2 VALUES ('moves', 2);"
              "DELETE FROM s2 WHERE k = 'back'; INSERT INTO s1 VALUES ('back', 1)",
              {"--resnapshot", R"($db.\.*)"});
  CHECK(copy.on_target("SELECT * FROM $lake.t") == texts{"back 1", "café 1", "moves 2"});
  copy.source.execute("INSERT INTO s2 VALUES ('CAFE', 2)");
  CHECK_THAT(copy.log_of_failing_run(), Contains("would overwrite"));
}

TEST_CASE("shards drift apart and together again", "[routing]") {
  const auto* behavior = GENERATE("evolve", "lenient");
  routed_scenario copy{merge_with(by_shard), behavior};
  copy.follow("CREATE TABLE s1 (id INT PRIMARY KEY, n INT, d DECIMAL(4,1), e ENUM('a','b'), "
              "s VARCHAR(5) CHARSET latin1 NOT NULL);"
              "CREATE TABLE s2 (s CHAR(7), id INT UNSIGNED PRIMARY KEY, d BIGINT, e ENUM('c','a'));"
              "INSERT INTO s1 VALUES (-1, 1, -1.5, 'b', 'é');"
              "INSERT INTO s2 VALUES ('😀', 4000000000, 9223372036854775807, 'a')");
  CHECK(copy.columns_of("t") == "id bigint, n int, d decimal(20,1), e enum('a','b','c'), "
                                "s varchar(7), shard varchar(64)");
  for (const auto* change :
       {"ADD x INT NOT NULL DEFAULT 7", "CHANGE d amount DECIMAL(30,3)", "MODIFY x VARCHAR(30)"})
    for (const auto* shard : {"s1", "s2"}) {
      copy.follow(fmt::format("ALTER TABLE {0} {1}; INSERT INTO {0} (id, e, s) SELECT MAX(id) + 1, "
                              "'a', 'new' FROM {0}",
                              shard, change));
      CHECK(shard_difference(copy, "s1") + shard_difference(copy, "s2") == "");
    }
}

TEST_CASE("a shard's truncate, cut-over, rename and drop leave the other shards alone",
          "[routing]") {
  const std::string behavior = GENERATE("evolve", "lenient");
  const bool keeps = behavior == "lenient";
  routed_scenario copy{merge, behavior};
  copy.follow(two_shards);
  const auto rows = [&] { return copy.on_target("SELECT id FROM $lake.t"); };
  copy.follow("TRUNCATE s1; INSERT INTO s1 VALUES (5, 5), (6, 6)");
  CHECK(rows() == (keeps ? texts{"1", "2", "3", "4", "5", "6"} : texts{"3", "4", "5", "6"}));
  copy.follow(
      "CREATE TABLE _s1_new (id INT PRIMARY KEY, w INT); INSERT INTO _s1_new VALUES (5, 50);"
      "RENAME TABLE s1 TO _s1_old, _s1_new TO s1; DROP TABLE _s1_old; RENAME TABLE s1 TO s9");
  CHECK(copy.difference("s9", "$lake.t WHERE id > 4") == "");
  copy.follow("DROP TABLE s2; CREATE TABLE s3 LIKE s9; INSERT INTO s3 VALUES (7, 7);"
              "ALTER TABLE s3 ADD x INT, RENAME TO gone; UPDATE s9 SET w = 51");
  CHECK(rows() == (keeps ? texts{"1", "2", "3", "4", "5", "7"} : texts{"5"}));
  CHECK(copy.on_target("SHOW TABLES FROM $lake") == texts{"t"});
}

TEST_CASE("a new route may bring a shard to a table that had one source", "[routing]") {
  const std::string first = "route:\n- {source-table: $db.s1, sink-table: $lake.t}";
  routed_scenario copy{first};
  copy.follow("CREATE TABLE s1 (id INT AUTO_INCREMENT PRIMARY KEY, v INT UNIQUE);"
              "INSERT INTO s1 VALUES (1, 1), (2, 2)");
  copy.set_rules(first + "\n- {source-table: $db.s2, sink-table: $lake.t}");
  copy.follow("CREATE TABLE s2 LIKE s1; INSERT INTO s2 VALUES (3, 1); DELETE FROM s1 WHERE id = 2");
  CHECK(copy.on_target("SELECT * FROM $lake.t") == texts{"1 1", "3 1"});
  copy.source.execute("INSERT INTO s2 VALUES (1, 5)");
  CHECK_THAT(copy.log_of_failing_run(), Contains("would overwrite"));
}

TEST_CASE("the values sink shows merged shards as one table that only widens", "[routing]") {
  routed_scenario copy{merge};
  copy.printed(two_shards);
  CHECK_THAT(
      copy.printed("ALTER TABLE s2 MODIFY id BIGINT, CHANGE v w INT; TRUNCATE s1;"
                   "INSERT INTO s1 VALUES (9, 9); INSERT INTO s2 VALUES (9, 8)"),
      Catch::EndsWith(
          "AlterColumnTypeEvent{tableId=lake.t, typeMapping={id=BIGINT NOT NULL}, "
          "oldTypeMapping={id=INT NOT NULL}, comments={}}\n"
          "AddColumnEvent{tableId=lake.t, addedColumns=[ColumnWithPosition{column=`w` INT, "
          "position=LAST, existedColumnName=null}]}\n"
          "DataChangeEvent{tableId=lake.t, before=[], after=[9, 9, null], op=INSERT, meta=()}\n"
          "DataChangeEvent{tableId=lake.t, before=[], after=[9, null, 8], op=INSERT, meta=()}\n"));
}

TEST_CASE("shards under random changes and kills end merged", "[.][soak][routing]") {
  const auto round = GENERATE(range(0, 24));
  const bool changes_keys = round >= 12;
  const bool has_key = changes_keys || round % 2 == 0;
  const bool is_lenient = round % 3 == 0;
  CAPTURE(round);
  routed_scenario copy{
      merge_with(has_key ? by_shard : R"(projection: '\*, __table_name__ AS shard')"),
      is_lenient ? "lenient" : "evolve"};
  copy.job.pipeline["execution.checkpointing.interval"] = "20ms";
  std::mt19937 random{test_seed() + round};
  const auto pick = [&](const texts& all) { return all[random() % all.size()]; };
  const texts shards{"s1", "s2", "s3"};
  const texts columns{"a", "b", "c"};
  const texts types{"INT", "BIGINT DEFAULT 3", "DECIMAL(7,2) DEFAULT 1.25", "SMALLINT NOT NULL"};
  const auto create = fmt::format("CREATE TABLE {{0}} (id INT {}{}, a INT)",
                                  has_key ? "PRIMARY KEY" : "", changes_keys ? " UNIQUE" : "");
  texts statements{"ALTER TABLE {0} ADD {1} {3}",
                   "ALTER TABLE {0} DROP {1}",
                   "ALTER TABLE {0} MODIFY {1} {3}",
                   "ALTER TABLE {0} RENAME COLUMN {1} TO {2}",
                   "UPDATE {0} SET {1} = id * {4} / 3 WHERE id % 3 = {4} % 3",
                   "DELETE FROM {0} WHERE id % 7 = {4} % 7"};
  statements.emplace_back(
      "CREATE TABLE _{0}_gho LIKE {0}; INSERT INTO _{0}_gho SELECT * FROM {0} WHERE id > 2;"
      "RENAME TABLE {0} TO _{0}_del, _{0}_gho TO {0}; DROP TABLE _{0}_del");
  statements.insert(statements.end(), 3,
                    "INSERT IGNORE INTO {0} (id) SELECT n + {4} FROM " + numbers(9));
  if (changes_keys)
    statements.insert(statements.end(),
                      {"ALTER TABLE {0} DROP PRIMARY KEY, ADD n INT AUTO_INCREMENT PRIMARY KEY",
                       "ALTER TABLE {0} DROP n, ADD PRIMARY KEY (id)"});
  if (!is_lenient)
    statements.insert(statements.end(), {"TRUNCATE {0}", "DROP TABLE {0}; " + create});
  for (const auto& shard : shards)
    copy.follow(fmt::format(fmt::runtime(create), shard));
  std::string history;
  for (int kill = 0; kill < 6; ++kill) {
    auto run = copy.job.start();
    for (int step = 0; step < 20; ++step) {
      const auto sql = fmt::format(fmt::runtime(pick(statements)), pick(shards), pick(columns),
                                   pick(columns), pick(types), random() % 40);
      try {
        copy.source.execute(sql);
        history += sql.substr(0, 60) + '\n';
      } catch (const sql_error&) {
        history += "-- refused\n";
      }
    }
    run.kill();
    const auto log = copy.follow("DO 0");
    INFO(history << log);
    for (const auto& shard : shards)
      REQUIRE(shard_difference(copy, shard) == "");
  }
}

} // namespace tailrace::testing
