#include "connectors/mysql/table_selection.hpp"

#include <re2/re2.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace tailrace::mysql {

table_selection::table_selection(const source_config& config, const source_server& server,
                                 bool is_first_start)
    : config_(config), derives_cascades_(config.derives_cascades && !server.logs_cascades),
      rule_(is_first_start ? new_tables::copied : config.at_restart) {}

new_tables table_selection::admit(const table_name& name) {
  if (!shows(name) || members_.contains(name))
    return new_tables::copied;
  if (rule_ == new_tables::left_out) {
    spdlog::info("{} is new to the job, and is left out as its options say", to_string(name));
    leave_out(name);
  } else {
    enrol(name);
  }
  return rule_;
}

bool table_selection::note_parents(const table_schema& table) {
  bool has_grown = false;
  for (const auto& key : table.foreign_keys)
    if (key.cascades() && derives_cascades_ && !shows(key.parent))
      has_grown |= ancestors_.insert(key.parent).second;
  return has_grown;
}

void table_selection::check(const table_schema& table, bool is_new) const {
  static const RE2 merges{R"((?mi)^\) ENGINE='?(MRG_MyISAM|MERGE)\b)"};
  if (RE2::PartialMatch(table.definition, merges))
    throw failure{fault::permanent, "cannot capture {}", to_string(table.name)}
        .cause("it is a MERGE table, whose rows change with those of other tables")
        .remedy("leave it out with tables.exclude, and write to the tables behind it directly");
  const auto is_float = [](const column& each) { return each.type.id == type_id::float32; };
  if (table.definition.find(") ENGINE=CSV") != std::string::npos &&
      std::ranges::any_of(table.columns, is_float))
    throw failure{fault::permanent, "cannot capture {}", to_string(table.name)}
        .cause("the engine CSV keeps six digits of a FLOAT, and the binlog has them all")
        .remedy("make the column a DOUBLE and run with --resnapshot for that table, or leave it "
                "out with tables.exclude");
  if (const auto& demands = config_.demands; demands.withholds) {
    std::ignore = demands.columns_of(table);
    for (const auto& key : table.foreign_keys)
      if (key.cascades() && derives_cascades_ && shows(key.parent))
        demands.require_parent_columns(key);
  }
  if (is_new && config_.log.filter && config_.log.filter->drops_table(table.name))
    spdlog::warn("{} matches the job, but its binlog filter drops the table's changes",
                 to_string(table.name));
}

} // namespace tailrace::mysql
