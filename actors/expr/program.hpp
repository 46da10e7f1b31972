#pragma once

#include "actors/expr/syntax.hpp"
#include "messages/batch_builder.hpp"
#include "messages/time_zone.hpp"

#include <span>

namespace tailrace::expr {

enum class dialect : std::uint8_t { flink_sql, flink_cdc };

struct settings {
  dialect language = dialect::flink_sql;
  /// Of clocks, and of conversions to and from TIMESTAMP_LTZ. Null for the process's.
  zone_ref local_zone;
  /// In which a MySQL TIMESTAMP column and a TIMESTAMP without a zone correspond, for DECLARED and
  /// for `output_column::stored`. Needed only where the two meet.
  zone_ref server_zone;
  /// `table.exec.legacy-cast-behaviour`.
  bool has_legacy_casts = false;
  /// ASSIGN stops at a string that is longer than its type.
  bool enforces_lengths = false;
  /// How to read a TINYINT(1) column that has no declared type.
  bool tinyint1_as_boolean = true;
  /// The most digits of a computed decimal.
  std::uint8_t max_decimal_digits = 38;
};

/// The type of `value` over `columns`, of which only names and declared types need be set.
/// Throws `syntax_error` for all that can be known without the rows.
sql_type type_of(const expression& value, std::span<const column> columns, const settings& rules);

/// Throws `syntax_error` for what can be known without the columns: an unknown function, or a wrong
/// number of arguments.
void check_calls(const expression& value);

/// Tells whether equal columns always give equal results. Clocks, random values and the metadata of
/// a change do not.
bool is_deterministic(const expression& value);

struct output_column {
  std::string name;
  expression value;
  /// The form to write it in; a value that this would alter stops the job. Unset, a column that is
  /// only passed on or declared keeps its form wherever that loses nothing, and any other value
  /// takes `plain_form` of its type.
  std::optional<column_type> stored;
};

/// Some output columns and a filter, bound to one version of one table, and run a column at a time
/// over many rows. Used by one thread. A value that cannot be computed is a permanent `failure`
/// that names the table and the output column.
class program {
public:
  /// `filter` may be null. Throws `syntax_error`.
  program(table_ref input, std::span<const output_column> outputs, const expression* filter,
          const settings& rules);
  ~program();
  program(program&&) noexcept;
  program& operator=(program&&) noexcept;

  /// Each has its `declared` type. One that is passed on is otherwise the input's, but for its
  /// name.
  [[nodiscard]] const std::vector<column>& columns() const;

  /// The input column whose slot or bytes an output column always repeats, if there is one.
  [[nodiscard]] std::optional<std::uint16_t> source_of(std::size_t output) const;

  /// Every row passes unchecked, and `write` gives it the bytes that it had.
  [[nodiscard]] bool repeats_rows() const;

  /// Sets `passes[i]` to 1 if the filter is TRUE for `rows[i]`, and else to 0.
  void test(std::span<const row_view> rows, std::span<std::uint8_t> passes);

  /// Adds a row for each of `rows`, under the header at the same place in `headers`, whose
  /// `columns` it fills in, and with the same `origin`. For a row whose extent is not `whole`, all
  /// columns that have no `source_of` are NULL and nothing is checked.
  void write(std::span<const row_view> rows, std::span<const row_header> headers,
             batch_builder& out);

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

} // namespace tailrace::expr
