#include "connectors/mysql/member_labels.hpp"

#include "connectors/mysql/ddl/schema_model.hpp"
#include "connectors/mysql/ddl/spelling.hpp"

#include <boost/algorithm/string.hpp>
#include <mysqld_error.h>
#include <re2/re2.h>

namespace tailrace::mysql {
namespace {

/// Labels, by their member's place in the definition.
using labels = std::map<std::size_t, std::string>;

bool is_doubtful(const column_type& type, const std::string& label) {
  const auto& charset = type.charset;
  return label.find('?') != std::string::npos &&
         (charset == "utf8mb4" || charset == "gb18030" || charset == "utf32" ||
          charset.starts_with("utf16"));
}

bool holds(const column_type& type, std::uint64_t stored, std::size_t member) {
  return type.id == type_id::set ? (stored >> member & 1) != 0 : stored == member + 1;
}

std::vector<std::string> labels_in(const column_type& type, const std::string& text) {
  std::vector<std::string> parts{text};
  if (type.id == type_id::set)
    boost::split(parts, text, boost::is_any_of(","));
  return parts;
}

/// The labels in the rows that `clauses` select, where they fit those in the definition.
labels labels_in_use(connection& session, const table_name& table, const column& held,
                     std::string_view clauses) {
  labels found;
  const auto& members = held.type.members;
  for (const auto& row : session.query(
           fmt::format(
               "SELECT DISTINCT CAST({0} AS UNSIGNED), CONVERT({0} USING utf8mb4) FROM {1} {2}",
               backticked(held.name), backticked(table), clauses),
           "read the labels of " + to_string(table))) {
    const auto stored = std::strtoull(row[0].c_str(), nullptr, 10);
    const auto parts = labels_in(held.type, row[1]);
    auto part = parts.begin();
    for (std::size_t member = 0; member < members.size() && part != parts.end(); ++member)
      if (holds(held.type, stored, member))
        if (const auto& label = *part++; as_printed(label) == as_printed(members[member]))
          found[member] = label;
  }
  return found;
}

failure lost_label(const table_name& table, const column& held) {
  return {fault::permanent, "cannot tell the labels of the column {} of {}", held.name,
          to_string(table)};
}

void relabel(const table_name& table, ddl::column_model& held, const labels& found) {
  auto& members = held.type.members;
  const auto printed = members;
  for (const auto& [member, label] : found)
    members[member] = label;
  const auto refusal = lost_label(table, held)
                           .cause("the server prints some of their characters as '?', and neither "
                                  "its rows nor its default make all of them clear")
                           .remedy("insert a row with each member until the job has started, or "
                                   "leave the table out with tables.exclude");
  for (const auto& label : members)
    if (is_doubtful(held.type, label) && std::ranges::count(members, label) > 1)
      throw failure{refusal};
  // Some servers print the default in the same way.
  if (!held.default_text || held.default_sql != ddl::spell_string(*held.default_text))
    return;
  auto parts = labels_in(held.type, *held.default_text);
  for (auto& part : parts) {
    if (std::ranges::count(printed, part) > 1)
      throw failure{refusal};
    if (const auto place = std::ranges::find(printed, part); place != printed.end())
      part = members[static_cast<std::size_t>(place - printed.begin())];
  }
  held.default_text = boost::join(parts, ",");
  held.default_sql = ddl::spell_string(*held.default_text);
}

/// Selects the source's row for `row`, or any like it in `column`.
std::string clauses_for(const table_schema& table, row_view row, std::size_t column) {
  auto parts = row.header().extent == row_extent::unknown ? std::vector<key_part>{} : table.key;
  parts.push_back({.column = static_cast<std::uint16_t>(column)});
  std::vector<value> values;
  values.reserve(parts.size());
  for (const auto& part : parts)
    values.push_back(row.get(part.column, table.columns[part.column].type));
  byte_buffer condition;
  append_equality(condition, table, parts, values);
  return fmt::format("WHERE {} LIMIT 1", view(condition));
}

/// Tells whether the source, which may have moved on, still has the row and confirms the label.
bool is_confirmed(connection& session, const table_schema& table, row_view row, std::size_t column,
                  std::size_t member) {
  const auto& held = table.columns[column];
  labels found;
  try {
    found = labels_in_use(session, table.name, held, clauses_for(table, row, column));
  } catch (const server_error& error) {
    if (error.code() != ER_NO_SUCH_TABLE && error.code() != ER_BAD_DB_ERROR &&
        error.code() != ER_BAD_FIELD_ERROR)
      throw;
  }
  if (found.contains(member) && found[member] != held.type.members[member])
    throw lost_label(table.name, held)
        .cause(
            "the server printed '{}' as '{}', and no row held it when the job read the definition",
            found[member], held.type.members[member])
        .remedy("run with --resnapshot for that table");
  return found.contains(member);
}

} // namespace

std::string as_printed(std::string label) {
  static const RE2 supplementary{R"([\x{10000}-\x{10FFFF}])"};
  RE2::GlobalReplace(&label, supplementary, "?");
  return label;
}

table_schema with_true_labels(connection& session, table_schema table) {
  const auto has_doubts = [](const column& each) {
    return std::ranges::any_of(
        each.type.members, [&](const std::string& label) { return is_doubtful(each.type, label); });
  };
  if (std::ranges::none_of(table.columns, has_doubts))
    return table;
  auto model = ddl::model_of(table);
  for (auto& each : model.columns)
    if (has_doubts(each))
      relabel(table.name, each, labels_in_use(session, table.name, each, ""));
  return ddl::schema_of(ddl::model_of(ddl::schema_of(model, 0)), 0);
}

std::vector<label_check::doubt>& label_check::doubts_of(const table_ref& table) {
  auto& known = tables_[table->id];
  if (known.table != table) {
    known = {table};
    for (std::size_t column = 0; column < table->columns.size(); ++column) {
      const auto& type = table->columns[column].type;
      for (std::size_t member = 0; member < type.members.size(); ++member)
        if (is_doubtful(type, type.members[member]))
          known.open.push_back({column, member});
    }
  }
  return known.open;
}

void label_check::inspect(const row_batch& rows, lazy_connection& session) {
  if (std::ranges::all_of(rows.tables,
                          [this](const table_ref& table) { return doubts_of(table).empty(); }))
    return;
  for (const auto row : rows) {
    const auto& table = rows.table_of(row);
    std::erase_if(doubts_of(table), [&](const doubt& open) {
      const auto& type = table->columns[open.column].type;
      return row.is_present() && !row.is_null(open.column) &&
             holds(type, row.get(open.column, type).bits, open.member) &&
             session.use([&](connection& source) {
               return is_confirmed(source, *table, row, open.column, open.member);
             });
    });
  }
}

} // namespace tailrace::mysql
