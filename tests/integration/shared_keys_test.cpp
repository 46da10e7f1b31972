#include "support/routed_scenario.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace tailrace::testing {
namespace {

using texts = std::vector<std::string>;

/// Rows of `s1` have distinct keys in the output, and those of `s2` need not.
struct mixed_shards : routed_scenario {
  explicit mixed_shards(bool repeating_comes_first, std::string_view projection = R"(\*)")
      : routed_scenario(fmt::format(
            "transform: [{{source-table: '$db.s\\d', projection: '{}', primary-keys: k}}]\n"
            "route: [{{source-table: '$db.s\\d', sink-table: $lake.t}}]",
            projection)) {
    texts tables{"CREATE TABLE s1 (k INT PRIMARY KEY, id INT, v DECIMAL(6, 2), w INT);"
                 "INSERT INTO s1 SELECT n, n, n + 0.25, n FROM " +
                     numbers(9),
                 "CREATE TABLE s2 (k INT NOT NULL, id INT PRIMARY KEY, v DECIMAL(6, 2), w INT)"};
    follow(tables[repeating_comes_first ? 1 : 0]);
    follow(tables[repeating_comes_first ? 0 : 1]);
  }

  void check_keys() const {
    CHECK(on_target("SELECT k, id FROM $lake.t") ==
          on_source("SELECT k, id FROM s1 UNION ALL SELECT k, id FROM s2"));
  }
};

} // namespace

TEST_CASE("a shard with distinct keys may change its columns beside one whose keys repeat",
          "[routing]") {
  mixed_shards copy{GENERATE(false, true)};
  for (const auto* change : {"DROP w", "MODIFY v DECIMAL(6, 1)", "RENAME COLUMN v TO x"}) {
    CAPTURE(change);
    copy.follow(fmt::format("UPDATE s1 SET id = id + 10; ALTER TABLE s1 {};"
                            "DELETE FROM s1 ORDER BY k LIMIT 1; UPDATE s1 SET id = id + 10",
                            change));
    copy.follow("DELETE FROM s1 ORDER BY k LIMIT 1");
    CHECK(copy.difference("s1", "$lake.t") == "");
  }
}

TEST_CASE("a shard with distinct keys may show the time beside one whose keys repeat",
          "[routing]") {
  mixed_shards copy{true, "k, id, NOW() AS seen"};
  copy.follow("DELETE FROM s1 WHERE k < 3; UPDATE s1 SET id = 0");
  copy.follow("DELETE FROM s1 WHERE k < 6");
  copy.check_keys();
}

TEST_CASE("a row may move between a shard with distinct keys and one whose keys repeat",
          "[routing]") {
  mixed_shards copy{GENERATE(false, true)};
  const auto move = [&](const char* from, const char* to) {
    copy.follow(fmt::format("BEGIN; INSERT INTO {1} SELECT * FROM {0} WHERE k = 1;"
                            "DELETE FROM {0} WHERE k = 1; COMMIT",
                            from, to));
    copy.check_keys();
  };
  move("s1", "s2");
  move("s2", "s1");
  copy.follow("DELETE FROM s1 WHERE k = 1");
  copy.check_keys();
}

TEST_CASE("a shard whose keys repeat may join while the job runs", "[routing]") {
  routed_scenario copy{"transform: [{source-table: '$db.s\\d', primary-keys: k}]\n"
                       "route: [{source-table: '$db.s\\d', sink-table: $lake.t}]"};
  copy.follow("CREATE TABLE s1 (k INT PRIMARY KEY, id INT NOT NULL)");
  copy.follow("INSERT INTO s1 VALUES (1, 1); CREATE TABLE s2 (k INT NOT NULL, id INT PRIMARY KEY);"
              "INSERT INTO s2 VALUES (2, 1), (2, 2); DELETE FROM s2 WHERE id = 2");
  CHECK(copy.on_target("SELECT k, id FROM $lake.t") == texts{"1 1", "2 1"});
}

TEST_CASE("a new key on the source may let the output's keys repeat, and end that again",
          "[routing]") {
  const bool is_merged = GENERATE(false, true);
  CAPTURE(is_merged);
  routed_scenario copy{
      fmt::format("transform: [{{source-table: '$db.s\\d', primary-keys: 'k, j'}}]\n"
                  "route: [{{source-table: '$db.{}', sink-table: $lake.t}}]",
                  is_merged ? "s\\d" : "s1")};
  copy.follow("CREATE TABLE s1 (k INT PRIMARY KEY, j INT NOT NULL, id INT NOT NULL);"
              "INSERT INTO s1 SELECT n, n, n FROM " +
              numbers(9));
  for (const std::string key : {"j", "id", "k", "j", "id"}) {
    CAPTURE(key);
    copy.follow(fmt::format(
        "UPDATE s1 SET id = id + 10; ALTER TABLE s1 DROP PRIMARY KEY, ADD PRIMARY KEY ({})", key));
    CHECK(copy.difference("s1", "$lake.t") == "");
    if (key == "id")
      copy.follow("INSERT INTO s1 SELECT k, j, -id FROM s1; DELETE FROM s1 WHERE id < 0");
    copy.follow("DELETE FROM s1 ORDER BY k LIMIT 1");
    CHECK(copy.difference("s1", "$lake.t") == "");
  }
}

} // namespace tailrace::testing
