#include "connectors/mysql/ddl/editor.hpp"
#include "connectors/mysql/ddl/expression.hpp"
#include "connectors/mysql/ddl/render.hpp"
#include "connectors/mysql/ddl/spelling.hpp"

#include <algorithm>

namespace tailrace::mysql::ddl {
namespace {

/// Tells whether the server may have copied the table, and so computed its stored columns anew.
bool may_recompute(const editing& state) {
  const auto& edit = state.edit;
  const auto rewrites = [](const column_edit& each) {
    return !each.old_name.empty() || each.column.stored || each.column.auto_increment ||
           each.default_value.kind == literal::form::expression;
  };
  return edit.asks_for_copy || !edit.conversion.empty() || !edit.engine.empty() ||
         edit.partitioning || !edit.foreign_keys.empty() || !edit.checks.empty() ||
         state.removes(element_kind::index, "PRIMARY") ||
         std::ranges::any_of(edit.columns, rewrites);
}

bool is_defined_now(const editing& state, const column_model& column) {
  return std::ranges::any_of(state.edit.columns, [&](const column_edit& each) {
    return same_name(each.column.name, column.name);
  });
}

/// Tells whether `sql_mode` decides what it is: for an invalid date, a fraction of a second, or the
/// padding of a CHAR.
bool depends_on_mode(const editing& state, const column_model& column) {
  if (state.reads_padded(column.generation))
    return true;
  const auto is_time = [](const column_type& type) {
    return type.id >= type_id::date && type.id <= type_id::timestamp;
  };
  const auto& type = column.type;
  const auto inputs = names_in(column.generation);
  const auto reads = [&](const auto& test) {
    return std::ranges::any_of(state.table.columns, [&](const column_model& input) {
      return inputs.contains(lower_case(input.name)) && test(input.type);
    });
  };
  const bool reads_time = reads(is_time);
  const bool makes_time = is_time(type) || may_parse_dates(column.generation);
  return reads([&](const column_type& input) {
    if (is_time(input))
      return (input.scale > 0 && converts_to_time(column.generation)) ||
             (is_time(type) && type.id != type_id::date && input.scale > type.scale);
    // Beside a time, a whole number is the length of an interval, and text may be compared with it.
    if (input.id == type_id::integer)
      return makes_time && !reads_time;
    return makes_time || (reads_time && input.id >= type_id::text);
  });
}

} // namespace

bool editing::reads_unsteady(std::string_view expression) const {
  return std::ranges::any_of(names_in(expression),
                             [&](const std::string& name) { return unsteady.contains(name); });
}

bool editing::reads_padded(std::string_view expression) const {
  const auto inputs = names_in(expression);
  return std::ranges::any_of(table.columns, [&](const column_model& input) {
    return input.type.name == "char" && !input.is_spelled() &&
           inputs.contains(lower_case(input.name));
  });
}

void edit_stand_ins(editing& state) {
  for (const auto& column : state.table.columns)
    if (column.type.id == type_id::timestamp)
      state.unsteady.insert(lower_case(column.name));
  const auto depends_on_session = [&](std::string_view expression) {
    return is_unrepeatable(expression) || reads_beyond_values(expression) ||
           state.reads_unsteady(expression) || has_doubtful_text(expression, state.context);
  };

  for (std::size_t i = 0; i < state.table.columns.size(); ++i) {
    auto& column = state.table.columns[i];
    const auto source = state.column_sources[i];
    if (column.generated &&
        (depends_on_session(column.generation) || depends_on_mode(state, column))) {
      if (!column.stored &&
          !(is_defined_now(state, column) && has_doubtful_text(column.generation, state.context))) {
        state.unsteady.insert(lower_case(column.name));
        continue;
      }
      column.generated = column.stored = false;
      column.generation.clear();
      column.stands_for = column.is_spelled() ? column.stands_for : stand_in::computed;
      if (!is_defined_now(state, column))
        state.clauses.push_back("MODIFY COLUMN " + spell_column(column));
    }
    if (state.creates())
      continue;
    const auto was = source ? state.before.columns[*source].stands_for : stand_in::none;
    state.rows_diverge |=
        was != column.stands_for || (was == stand_in::computed && may_recompute(state)) ||
        (!source && column.default_sql.starts_with('(') && depends_on_session(column.default_sql));
  }
}

} // namespace tailrace::mysql::ddl
