#pragma once

#include "connectors/mysql/ddl/table_edit.hpp"

#include <set>

namespace tailrace::mysql::ddl {

/// Finds a table that a foreign key refers to; null if it is not known.
using parent_lookup = std::function<table_ref(const table_name&)>;

/// A table after one statement, and how it came about.
struct edited_table {
  table_model table;
  /// For each column, its place before the statement; nothing if it is new.
  std::vector<std::optional<std::uint16_t>> column_sources;
  /// The statement's clauses, with all that the server decided written out.
  std::vector<std::string> clauses;
  /// A last clause about partitions, which takes no comma before it.
  std::string partition_clause;
  /// The rows now hold what the same clauses would not give an equal copy.
  bool rows_diverge = false;
  bool removes_rows = false;
};

/// Does to a model what the server did to the table; a new table starts with a name alone.
/// Throws a permanent `failure` if the edit does not fit, which means that the model is wrong.
edited_table apply_edit(const table_model& before, table_edit edit,
                        const statement_context& context, const parent_lookup& find_parent = {});

/// The state that the steps of `apply_edit` share.
struct editing : edited_table {
  const table_model& before;
  table_edit edit;
  const statement_context& context;
  const parent_lookup& find_parent;
  /// The collation of CONVERT TO CHARACTER SET, or empty.
  std::string conversion;
  /// The columns that read differently in another session, in lower case. Set by `edit_stand_ins`.
  std::set<std::string> unsteady;

  [[nodiscard]] bool creates() const { return before.columns.empty(); }

  /// The column that takes the place of `old_name` in keys: itself under any name, or else a new
  /// column of that name. Null if there is none.
  [[nodiscard]] const column_model* successor(std::string_view old_name) const;

  /// The column of the new table that has this name. Throws if there is none.
  column_model& column(std::string_view name);

  /// Tells whether an expression reads any of `unsteady`.
  [[nodiscard]] bool reads_unsteady(std::string_view expression) const;

  /// Tells whether it reads a CHAR, which is longer under PAD_CHAR_TO_FULL_LENGTH.
  [[nodiscard]] bool reads_padded(std::string_view expression) const;

  /// Tells whether the statement drops this element.
  [[nodiscard]] bool removes(element_kind kind, std::string_view name) const;
};

[[noreturn]] void fail_missing(std::string_view what, std::string_view name);

// The steps, in their order.
void settle_conditions(editing& state);
void edit_columns(editing& state);
/// Makes plain columns of those that a target could not compute as the source did.
void edit_stand_ins(editing& state);
void edit_indexes(editing& state);
/// Comes after the indexes, because a primary key makes its columns NOT NULL.
void spell_column_edits(editing& state);
void edit_foreign_keys(editing& state);
void edit_checks(editing& state);
void edit_partitions(editing& state);

/// Gives the table a new name, and with it the constraints that are named after it.
void rename_table(table_model& table, const table_name& name);

/// What CREATE TABLE ... LIKE makes of `original`.
table_model copy_table(table_model original, const table_name& name,
                       const statement_context& context);

} // namespace tailrace::mysql::ddl
