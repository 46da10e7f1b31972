#pragma once

#include "actors/operators/reshaping.hpp"
#include "actors/operators/row_memory.hpp"

#include <deque>

namespace tailrace {

/// Gives the rows of one version of a table one shape, and keeps their changelog well formed.
class row_shaper {
public:
  /// `memory` must outlive it.
  row_shaper(table_ref input, table_shape shape, row_memory& memory);

  [[nodiscard]] const table_ref& output() const { return shape_.output; }

  /// The rows leave as they came, under the same schema.
  [[nodiscard]] bool changes_nothing() const;

  /// The output for all of `rows` at once, if only their schema changes; otherwise null.
  [[nodiscard]] batch_ref renamed(const row_batch& rows) const;

  /// `rows` end with no first image of an update.
  void run(std::span<const row_view> rows, batch_builder& out);

private:
  void test(std::span<const row_view> rows);
  void compute(std::span<const row_view> rows);
  void consult_memory(std::span<const row_view> rows);
  void choose(std::span<const row_view> rows);
  void choose_update(std::span<const row_view> rows, std::size_t first);
  void choose_single(std::span<const row_view> rows, std::size_t at);
  void keep(std::span<const row_view> rows, std::size_t at, change_kind kind, update_part part);
  void require_key(row_view partial) const;

  table_ref input_;
  table_shape shape_;
  row_memory& memory_;
  /// What becomes of a change depends on its output rows, which are therefore made first.
  bool looks_at_results_;
  bool only_renames_;

  // For each row of a run.
  std::vector<std::uint8_t> passes_;
  std::vector<row_view> results_;
  batch_ref computed_;
  std::deque<std::string> recalled_;

  // The rows that leave: their inputs, or if `looks_at_results_` their results.
  std::vector<row_view> chosen_;
  std::vector<row_header> headers_;
};

} // namespace tailrace
