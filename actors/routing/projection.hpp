#pragma once

#include "actors/routing/rules.hpp"

#include <set>

namespace tailrace::routing {

/// What the transforms make of one version of one source table.
struct projection {
  struct item {
    /// The input column that it repeats, if any.
    std::optional<std::uint16_t> source;
    /// It comes from `*`, and so follows that column through renames.
    bool is_starred = false;
    /// It is the name of the table or of its database.
    bool is_name = false;
    std::set<std::uint16_t> reads;
  };

  table_ref input;
  /// Never null: a table without a transform has one that does nothing.
  const transform_rule* rule = nullptr;
  /// Null if all columns and rows pass as they are.
  std::shared_ptr<expr::program> program;
  /// What that is made from.
  std::vector<expr::output_column> outputs;
  std::optional<expr::expression> filter;
  /// The output's columns in the form that `program` gives them, and an item for each.
  std::vector<column> columns;
  std::vector<item> items;
  std::set<std::uint16_t> filter_reads;
  std::vector<key_part> key;

  /// The output has the input's columns, types and key.
  bool keeps_columns = false;
  /// The input has a key, and `key` is just that.
  bool keeps_key = false;
  /// No two of the input's rows can have the same `key`.
  bool has_distinct_keys = false;
  /// Nor can rows of different source tables.
  bool has_named_keys = false;
  /// The filter may come out otherwise for the same row.
  bool has_unsteady_filter = false;
  /// A sink that keeps tables finds a row to retract only if it is just as it was emitted.
  bool must_remember = false;

  /// Equal for two projections only if they give the same rows under the same keys,
  std::uint64_t rows_digest = 0;
  /// and with the same columns too.
  std::uint64_t digest = 0;

  /// Tells whether a sink that keeps tables must be shown one of several rows that have a key.
  [[nodiscard]] bool has_rival_rows() const { return !has_distinct_keys && !rule->soft_deletes; }

  /// Tells whether a sink that keeps tables can be kept right only with the rows in state.
  [[nodiscard]] bool needs_exact() const {
    return rule->soft_deletes || has_unsteady_filter || (!keeps_key && (!keeps_columns || program));
  }
};

/// Throws a permanent `failure` if the table's rule does not fit it.
projection project(const rule_set& rules, const table_ref& input);

/// The names of the columns of a key, in lower case.
std::vector<std::string> key_names(const std::vector<column>& columns,
                                   const std::vector<key_part>& key);

/// Tells whether the output has a wall clock for this column's instants.
inline bool becomes_datetime(const rule_set& rules, const column_type& type) {
  return rules.timestamps_as_datetime && type.id == type_id::timestamp;
}

} // namespace tailrace::routing
