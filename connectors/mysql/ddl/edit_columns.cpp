#include "connectors/mysql/ddl/column_rules.hpp"
#include "connectors/mysql/ddl/editor.hpp"
#include "connectors/mysql/ddl/expression.hpp"
#include "connectors/mysql/ddl/render.hpp"
#include "connectors/mysql/ddl/spelling.hpp"
#include "messages/failure.hpp"

#include <algorithm>
#include <list>

namespace tailrace::mysql::ddl {
namespace {

struct placed_column : column_model {
  std::optional<std::uint16_t> source;
  /// The statement gives the whole definition.
  bool is_defined = false;
};

using column_list = std::list<placed_column>;

/// Clauses name columns as they were before the statement, which is what lets two swap names.
column_list::iterator find_old(const editing& state, column_list& columns, std::string_view name) {
  const auto found = std::ranges::find_if(columns, [&](const placed_column& column) {
    return column.source && same_name(state.before.columns[*column.source].name, name);
  });
  if (found == columns.end())
    fail_missing("column", name);
  return found;
}

column_list surviving_columns(editing& state) {
  column_list columns;
  for (std::size_t i = 0; i < state.before.columns.size(); ++i) {
    const auto& column = state.before.columns[i];
    if (state.removes(element_kind::column, column.name)) {
      state.clauses.push_back("DROP COLUMN " + backticked(column.name));
      continue;
    }
    columns.push_back({column, static_cast<std::uint16_t>(i)});
    if (!state.conversion.empty())
      convert_column(columns.back(), state.conversion);
  }
  for (const auto& rename : state.edit.column_renames) {
    find_old(state, columns, rename.from)->name = rename.to;
    state.clauses.push_back(
        fmt::format("RENAME COLUMN {} TO {}", backticked(rename.from), backticked(rename.to)));
  }
  return columns;
}

/// A constant goes to the target as written: its session has the source's time zone.
std::string default_as_written(const literal& value, const column_model& column) {
  const bool is_written = value.kind != literal::form::now && value.kind != literal::form::null;
  return is_written && !column.default_sql.empty() ? value.sql : column.default_sql;
}

std::string spell_clause(const editing& state, const column_edit& edit, column_model column) {
  if (!state.conversion.empty() && !edit.old_name.empty())
    size_by_length(column.type);
  column.default_sql = default_as_written(edit.default_value, column);
  auto sql = edit.old_name.empty() ? "ADD COLUMN" : "CHANGE COLUMN " + backticked(edit.old_name);
  sql += ' ' + spell_column(column);
  if (edit.first)
    sql += " FIRST";
  else if (!edit.after.empty())
    sql += " AFTER " + backticked(edit.after);
  return sql;
}

/// Tells whether the server filled the column with values of its own choosing.
bool invents_values(const editing& state, const placed_column& column) {
  if (column.source)
    return column.auto_increment && !state.before.columns[*column.source].auto_increment;
  return column.auto_increment || is_unrepeatable(column.default_sql);
}

/// Tells whether MariaDB may have converted or computed the values otherwise than MySQL would: for
/// one, it cuts fractions of a second that MySQL rounds.
bool follows_own_rules(const editing& state, const placed_column& column) {
  if (!state.context.mariadb)
    return false;
  if (!column.source)
    return column.default_sql.starts_with('(');
  const auto& was = state.before.columns[*column.source].type;
  return was.id != column.type.id || was.scale > column.type.scale;
}

void define_columns(editing& state, column_list& columns) {
  // Changed columns take their new names first, as AFTER refers to those.
  column_list added;
  std::vector<column_list::iterator> defined;
  for (const auto& edit : state.edit.columns) {
    const auto at = edit.old_name.empty() ? added.emplace(added.end())
                                          : find_old(state, columns, edit.old_name);
    if (at->is_defined)
      throw failure(fault::permanent, "column '{}' is changed twice", edit.old_name);
    *at = {resolve_column(edit, state.table.collation, state.conversion, state.context), at->source,
           true};
    if (at->source && !state.conversion.empty() && edit.column.type.length == 0 &&
        state.context.mysql_since(80000))
      size_by_former(at->type, state.before.columns[*at->source].type);
    defined.push_back(at);
    state.rows_diverge |= invents_values(state, *at) || follows_own_rules(state, *at);
  }
  for (std::size_t i = 0; i < defined.size(); ++i) {
    const auto& edit = state.edit.columns[i];
    auto place = edit.first ? columns.begin() : edit.old_name.empty() ? columns.end() : defined[i];
    if (!edit.after.empty()) {
      place = find_named(columns, edit.after);
      if (place == columns.end())
        fail_missing("column", edit.after);
      ++place;
    }
    columns.splice(place, edit.old_name.empty() ? added : columns, defined[i]);
  }
}

void tweak_columns(editing& state, column_list& columns) {
  for (const auto& tweak : state.edit.column_tweaks) {
    auto column = find_named(columns, tweak.name);
    if (column == columns.end() || !column->is_defined)
      column = find_old(state, columns, tweak.name);
    auto sql = "ALTER COLUMN " + backticked(tweak.name);
    if (tweak.invisible) {
      column->invisible = *tweak.invisible;
      sql += column->invisible ? " SET INVISIBLE" : " SET VISIBLE";
    } else {
      // MariaDB keeps the two clocks of a column in one setting.
      if (state.context.mariadb && !tweak.default_value &&
          column->default_sql == spell_now(column->type))
        column->on_update_now = false;
      set_default(*column, tweak.default_value.value_or(literal{}), state.context);
      if (!tweak.default_value)
        sql += " DROP DEFAULT";
      else if (column->default_sql.empty())
        sql += " SET DEFAULT NULL";
      else
        sql += " SET DEFAULT " + default_as_written(*tweak.default_value, *column);
    }
    state.clauses.push_back(std::move(sql));
  }
}

/// Without `explicit_defaults_for_timestamp`, a table's first TIMESTAMP follows the clock, and the
/// others default to zero.
void complete_timestamps(const editing& state, column_list& columns) {
  bool is_first = true;
  for (auto& column : columns) {
    if (column.type.id != type_id::timestamp)
      continue;
    if (!column.nullable && !column.generated && column.default_sql.empty()) {
      const bool follows_clock = is_first && !column.on_update_now;
      column.on_update_now |= follows_clock && (column.is_defined || !state.context.mariadb);
      // In MySQL, a column that the statement leaves alone gains ON UPDATE, but no default.
      if (column.is_defined)
        set_default(column, {follows_clock ? literal::form::now : literal::form::number, "0", "0"},
                    state.context);
    }
    is_first = false;
  }
}

/// The server knows a generated invisible primary key by its looks alone.
bool has_generated_key(const table_model& table) {
  if (table.indexes.empty() || table.engine != "InnoDB" || !table.partitioning.method.empty())
    return false;
  const auto& column = table.columns.front();
  const auto& key = table.indexes.front();
  return same_name(column.name, "my_row_id") && column.type.name == "bigint" &&
         column.type.is_unsigned && column.auto_increment && column.invisible &&
         key.kind == index_kind::primary && key.parts.size() == 1 &&
         key.parts.front().column == column.name;
}

/// FIRST means "after the generated key" in a table that has one.
void keep_generated_key_first(column_list& columns) {
  const auto key = find_named(columns, "my_row_id");
  if (key != columns.end() && key->source == 0)
    columns.splice(columns.begin(), columns, key);
}

/// MariaDB rewrites the expressions that use a renamed column, where MySQL refuses the rename.
void follow_renames(editing& state, column_list& columns) {
  std::map<std::string, std::string> new_names;
  for (const auto& column : columns)
    if (column.source && state.before.columns[*column.source].name != column.name)
      new_names[lower_case(state.before.columns[*column.source].name)] = column.name;
  if (new_names.empty())
    return;
  for (auto& column : columns) {
    if (column.is_defined)
      continue;
    column.generation = rename_columns(column.generation, new_names);
    column.check = rename_columns(column.check, new_names);
    if (column.default_sql.starts_with('('))
      column.default_text = column.default_sql = rename_columns(column.default_sql, new_names);
  }
  for (auto& check : state.table.checks)
    check.expression = rename_columns(check.expression, new_names);
}

} // namespace

void edit_columns(editing& state) {
  auto columns = surviving_columns(state);
  define_columns(state, columns);
  tweak_columns(state, columns);
  if (!state.context.explicit_defaults_for_timestamp)
    complete_timestamps(state, columns);
  if (state.context.mysql_since(80030) && has_generated_key(state.before) &&
      state.table.engine == "InnoDB" && !state.edit.partitioning)
    keep_generated_key_first(columns);
  if (state.context.mariadb)
    follow_renames(state, columns);

  state.table.columns.clear();
  std::set<std::string> names;
  for (auto& column : columns) {
    if (!names.insert(lower_case(column.name)).second)
      throw failure(fault::permanent, "the table would have two columns named '{}'", column.name);
    state.column_sources.push_back(column.source);
    state.table.columns.push_back(std::move(static_cast<column_model&>(column)));
  }
  if (names.empty())
    throw failure(fault::permanent, "the table would have no columns");
}

void spell_column_edits(editing& state) {
  for (const auto& edit : state.edit.columns)
    state.clauses.push_back(spell_clause(state, edit, state.column(edit.column.name)));
}

} // namespace tailrace::mysql::ddl
