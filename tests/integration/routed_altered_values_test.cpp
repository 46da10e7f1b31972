#include "support/routed_scenario.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace tailrace::testing {

TEST_CASE("a transformed row is retracted as it was sent, after an ALTER has changed its values",
          "[routing]") {
  const std::string key = GENERATE("", ", primary-keys: k");
  const bool is_merged = GENERATE(false, true);
  CAPTURE(key, is_merged);
  routed_scenario copy{fmt::format(
      "transform: [{{source-table: '$db.s\\d', projection: 'k, CAST(v AS DOUBLE) AS x'{}}}]\n"
      "route: [{{source-table: '$db.{}', sink-table: $lake.t}}]",
      key, is_merged ? "s\\d" : "s1")};
  copy.follow("CREATE TABLE s1 (id INT PRIMARY KEY, k INT NOT NULL, v DECIMAL(6, 2), "
              "w DECIMAL(6, 1) DEFAULT 9);"
              "INSERT INTO s1 (id, k, v) SELECT n, n, n + 0.25 FROM " +
              numbers(5));
  for (const auto* change : {"MODIFY v DECIMAL(6, 1)", "RENAME COLUMN v TO w, RENAME COLUMN w TO v",
                             "DROP v, ADD v DECIMAL(6, 1) DEFAULT 5"}) {
    CAPTURE(change);
    copy.follow(fmt::format("ALTER TABLE s1 {}; DELETE FROM s1 ORDER BY id LIMIT 1", change));
    CHECK(copy.on_target("SELECT k, x FROM $lake.t") ==
          copy.on_source("SELECT k, CAST(v AS DOUBLE) FROM s1"));
  }
  copy.follow("DELETE FROM s1");
  CHECK(copy.on_target("SELECT k, x FROM $lake.t").empty());
}

TEST_CASE(
    "a shard with another key retracts its rows as they were, when it narrows or drops a column",
    "[routing]") {
  routed_scenario copy{"transform: [{source-table: '$db.s\\d', primary-keys: k}]\n"
                       "route: [{source-table: '$db.s\\d', sink-table: $lake.t}]"};
  copy.follow("CREATE TABLE s1 (id INT PRIMARY KEY, k INT NOT NULL, v DECIMAL(6, 2), w INT);"
              "INSERT INTO s1 SELECT n, n, n + 0.25, n FROM " +
              numbers(4));
  for (const auto* change : {"MODIFY v DECIMAL(6, 1)", "DROP w", "RENAME COLUMN v TO x"}) {
    CAPTURE(change);
    copy.follow(fmt::format("ALTER TABLE s1 {}; DELETE FROM s1 ORDER BY id LIMIT 1", change));
    CHECK(copy.difference("s1", "$lake.t") == "");
  }
}

} // namespace tailrace::testing
