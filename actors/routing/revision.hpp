#pragma once

#include "actors/routing/output_model.hpp"

#include <span>

namespace tailrace::routing {

/// What an `altered` of a source table means for the rows that its projection has given.
struct revision {
  revision(const projection& before, const projection& after, const table_change& change);

  /// For each column of the new output, its place in the old one.
  std::vector<std::optional<std::uint16_t>> sources;
  /// Other rows may pass the filter now.
  bool changes_filter = false;
  /// Old rows have values that neither a column's default nor a change of its type would give them.
  bool is_stale = false;
  /// An expression would not give an old row what it gave.
  bool recomputes = false;
  /// A new column is not NULL in old rows.
  bool adds_values = false;
  /// A change of type may have altered values.
  bool alters_values = false;
  /// A column of the input has another type.
  bool retypes = false;
  bool renames = false;
  bool drops = false;
  /// A name of the old output has passed to another column.
  bool reuses_name = false;
  /// The key has other columns, or new values.
  bool changes_key = false;
};

/// Tells whether the source's own clauses do to the output what `change` did to the source, given
/// that both have one definition but for the constraints that `output` lacks.
bool can_repeat_clauses(const table_change& change, const table_model& output);

/// `wanted`, as the next version of a table that `is_exact` and was `announced`. Its old rows are
/// NULL in new columns until they are copied again. With `keeps_old_rows`, some of them stay or are
/// found by their values, so no type is narrowed.
table_model revised(const table_model& announced, table_model wanted,
                    std::span<const std::optional<std::uint16_t>> sources, bool keeps_old_rows);

/// `announced`, widened to hold the rows of `wanted` too. Columns match by name.
table_model widened(table_model announced, const table_model& wanted, bool keeps_tables);

} // namespace tailrace::routing
