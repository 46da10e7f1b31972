#include "support/routed_scenario.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace tailrace::testing {
namespace {

std::vector<std::string> lines_of(const mysql_server& server, const std::string& query) {
  auto client = server.connect();
  client.execute("SET time_zone = '+00:00', sql_mode = ''");
  std::vector<std::string> lines;
  for (const auto& row : client.rows(query)) {
    std::vector<std::string> values;
    values.reserve(row.size());
    for (const auto& value : row)
      values.push_back(value.value_or("NULL"));
    lines.push_back(fmt::format("{}", fmt::join(values, " ")));
  }
  std::ranges::sort(lines);
  return lines;
}

/// A wider decimal has more zeros, and so has a date in a DATETIME.
std::vector<std::string> without_trailing_zeros(std::vector<std::string> lines) {
  static const RE2 zeros{R"((?:(\.\d*[1-9])|\.)0+\b| 00:00:00(?:\.0+)?\b)", RE2::Latin1};
  for (auto& line : lines)
    RE2::GlobalReplace(&line, zeros, R"(\1)");
  std::ranges::sort(lines);
  return lines;
}

std::string surplus(const std::vector<std::string>& these, const std::vector<std::string>& others) {
  constexpr std::size_t most_shown = 400;
  std::vector<std::string> extra;
  std::ranges::set_difference(these, others, std::back_inserter(extra));
  return fmt::format("{}", fmt::join(extra, "; ")).substr(0, most_shown);
}

} // namespace

routed_scenario::routed_scenario(std::string_view rules, const std::string& behavior,
                                 mysql_server& to)
    : copy_scenario(shared_source(), to) {
  job.pipeline["schema.change.behavior"] = behavior;
  set_rules(rules);
}

std::string routed_scenario::expand(std::string_view text) const {
  std::string expanded{text};
  RE2::GlobalReplace(&expanded, R"(\$lake)", "lake_$db");
  RE2::GlobalReplace(&expanded, R"(\$db)", database);
  return expanded;
}

std::string routed_scenario::follow(std::string_view sql, const arguments& flags) {
  source.execute(expand(sql));
  arguments all{"--until-caught-up"};
  for (const auto& flag : flags)
    all.push_back(expand(flag));
  auto run = job.start(all);
  run.wait_for_success();
  return run.log();
}

std::string routed_scenario::printed(std::string_view sql) {
  source.execute(expand(sql));
  job.sink = {{"type", "values"}};
  auto run = job.start({"--until-caught-up"});
  run.wait_for_success();
  auto text = run.output();
  RE2::GlobalReplace(&text, "_?" + database, "");
  return text;
}

std::vector<std::string> routed_scenario::on_source(std::string_view query) const {
  return lines_of(source_server, expand("USE $db; " + std::string{query}));
}

std::vector<std::string> routed_scenario::on_target(std::string_view query) const {
  return lines_of(target_server, expand(query));
}

std::string routed_scenario::columns_of(std::string_view table) const {
  return on_target(fmt::format("SELECT GROUP_CONCAT(column_name, ' ', column_type ORDER BY "
                               "ordinal_position SEPARATOR ', ') FROM information_schema.columns "
                               "WHERE table_schema = '$lake' AND table_name = '{}'",
                               table))
      .at(0);
}

std::string routed_scenario::difference(const std::string& table, std::string_view target,
                                        bool may_have_more, bool skips_virtual) const {
  std::vector<std::string> columns;
  for (const auto& row :
       source_server.connect(database).rows(fmt::format("SHOW COLUMNS FROM {}", quote_name(table))))
    if (const auto name = quote_name(row[0].value());
        !skips_virtual || row.back().value().find("VIRTUAL") == std::string::npos)
      columns.push_back(row[1].value().starts_with("float") ? name + " + 0e0" : name);
  const auto query = fmt::format("SELECT {} FROM ", fmt::join(columns, ", "));
  const auto ours = without_trailing_zeros(on_source(query + quote_name(table)));
  const auto theirs = without_trailing_zeros(on_target(query + std::string{target}));
  if (may_have_more ? std::ranges::includes(theirs, ours) : theirs == ours)
    return "";
  return fmt::format("{}{}\n  only the source has: {}\n  only the target has: {}\n", query, table,
                     surplus(ours, theirs), surplus(theirs, ours));
}

} // namespace tailrace::testing
