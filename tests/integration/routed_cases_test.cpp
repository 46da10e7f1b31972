#include "connectors/shadow_table.hpp"
#include "support/routed_scenario.hpp"
#include "support/sql_case.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

namespace tailrace::testing {
namespace {

const std::map<std::string, std::string> rule_sets{
    {"route", R"(route: [{source-table: '$db.\.*', sink-table: $lake.<T>, replace-symbol: <T>}])"},
    {"transform", R"(
transform: [{source-table: '$db.\.*', projection: '\*, UPPER(__table_name__) AS origin'}]
route: [{source-table: '$db.(\.*)', sink-table: $lake.$1}])"},
    {"route that could merge",
     R"(route: [{source-table: '$db\D*.\.*', sink-table: $lake.<T>, replace-symbol: <T>}])"},
};

/// Their virtual columns depend on the session. A plain column keeps what the writer's gave.
const std::set<std::string> session_cases{"expressions-of-another-session",
                                          "generated-from-padded-char"};

std::string differences(const routed_scenario& copy, const std::string& rules, bool may_have_more,
                        bool skips_virtual) {
  std::string found;
  for (const auto& table :
       copy.on_source("SELECT table_name FROM information_schema.tables WHERE "
                      "table_schema = DATABASE() AND table_type = 'BASE TABLE'")) {
    if (shadowed_table({"", table}))
      continue;
    const auto name = "$lake." + quote_name(table);
    found += copy.difference(table, name, may_have_more, skips_virtual);
    if (rules == "transform" && !may_have_more &&
        copy.on_target(fmt::format("SELECT COUNT(*) FROM {} WHERE NOT origin <=> UPPER('{}')", name,
                                   table)) != std::vector<std::string>{"0"})
      found += table + " has a wrong origin\n";
  }
  return found;
}

void check_case(const std::string& name, const std::string& rules, const std::string& behavior) {
  CAPTURE(name, rules, behavior);
  routed_scenario copy{rule_sets.at(rules), behavior};
  static const RE2 removal{"(?i)TRUNCATE|DROP +(TABLE|PARTITION|DATABASE)|RENAME +(TABLE|TO)"};
  const bool keeps_rows =
      behavior == "lenient" && name != "gh-ost-cut-over" &&
      RE2::PartialMatch(read_file(source_dir() / "tests/cases" / (name + ".sql")), removal);
  const bool skips_virtual = rules != "route" && session_cases.contains(name);
  CHECK(run_case(load_case(name), copy, [&](const copy_scenario&) {
          return differences(copy, rules, keeps_rows, skips_virtual);
        }) == "");
}

} // namespace

TEST_CASE("routed and transformed tables follow the cases' DDL", "[routing]") {
  const auto* name =
      GENERATE("ddl-add-column-default-on-existing-rows", "ddl-column-order-and-renames",
               "ddl-create-rename-drop-truncate", "ddl-indexes-checks-and-routines",
               "ddl-partitions", "gh-ost-cut-over");
  check_case(name, "route", "evolve");
  check_case(name, "transform", "evolve");
}

TEST_CASE("routed, transformed and mirrored tables follow all cases", "[.][soak][routing]") {
  const auto name = GENERATE(from_range(case_names()));
  const auto rules = GENERATE(from_range(rule_sets)).first;
  const auto* behavior = GENERATE("evolve", "lenient");
  check_case(name, rules, behavior);
}

} // namespace tailrace::testing
