#pragma once

#include "actors/expr/program.hpp"
#include "actors/operators/row_operator.hpp"

namespace tailrace {

/// What becomes of the kinds of change.
enum class changelog_form : std::uint8_t {
  /// They stay. An update of which one image fails the filter leaves as the other, `alone`; one
  /// that changes the output's key is split.
  kept,
  /// Every image leaves as an insert.
  append_only,
  /// As `kept`, and then a removal leaves as an insert of the removed row.
  soft_delete,
};

/// One way in which the rows of one version of a table leave a `reshaping` operator.
struct table_shape {
  /// Its columns are the program's.
  table_ref output;
  /// Null if the output's columns are the input's and all rows pass.
  std::shared_ptr<expr::program> program;
  changelog_form form = changelog_form::kept;
  /// Drops an update whose two output images are equal.
  bool drops_unchanged = false;
  /// Keeps each output row in state, so as to retract just that: for a program that is not
  /// deterministic, in a table that `is_exact`.
  bool remembers = false;
  /// What `program` was made from.
  std::vector<expr::output_column> outputs;
  std::optional<expr::expression> filter;
};

/// The part of a projection or filter that knows the job. Used by one thread; throws `failure`.
class table_shaper {
public:
  virtual ~table_shaper() = default;

  /// As `row_operator::restore`.
  virtual void restore(std::span<const table_ref> /*captured*/) {}

  /// None if the table's rows end here. Called when the table is first met, and again after each
  /// schema change that is not empty.
  virtual std::vector<table_shape> bind(const table_ref& input) = 0;

  /// As `row_operator::follow`.
  virtual schema_change follow(const schema_change& change) { return change; }

  /// What becomes of the rows of a shape's `output` once they are emitted.
  virtual lineage trace_emitted(const lineage& rows) { return rows; }
};

/// An operator that runs `shaper`'s programs over changes and chunks, keeping their order. It uses
/// the names in the context's state that start with "rows/"; the others are the shaper's.
std::unique_ptr<row_operator> make_reshaping(operator_context& context,
                                             std::unique_ptr<table_shaper> shaper);

/// `input` with the columns of `program`. It keeps the key if all its columns are passed on, and
/// likewise each unique key; it has no foreign keys and no `definition`.
table_schema projected(const table_schema& input, const expr::program& program);

} // namespace tailrace
