#pragma once

#include "actors/operators/row_layouts.hpp"
#include "messages/batch_builder.hpp"
#include "state/paged_folder.hpp"

#include <span>

namespace tailrace {

/// The rows of one table that a mirror has passed on, in a folder of keyed state.
///
/// Each copy of the table is a generation. A row that an earlier generation wrote, and that neither
/// the current copy nor a change has met, is stale, and the sweep after the copy retracts it.
class mirrored_table {
public:
  struct storage {
    keyed_state* state;
    row_layouts* layouts;
  };

  /// Starts with no rows. `folder` must be new to the state.
  mirrored_table(storage own, std::uint32_t folder, const table_schema& table,
                 bool has_skipped_rows);

  /// Goes on from what `serialize` gave.
  mirrored_table(storage own, std::string_view stored);
  [[nodiscard]] std::string serialize() const;

  /// The table as it leaves the mirror.
  [[nodiscard]] const table_ref& output() const { return output_; }
  [[nodiscard]] std::uint32_t folder() const { return folder_; }

  struct rules {
    bool repeats_unchanged = true;
    bool completes_from_log = true;
  };

  /// Adds what a row of a chunk, or a change, means downstream. An update has both images.
  void take(const row_view* before, const row_view* after, rules how, batch_builder& out);

  /// To be called after the last `take` of a batch.
  void flush();

  /// Goes on as `table`. If rows are known by something else now, moves them to `free_folder`.
  /// `column_sources` is as in a `table_change`; empty, columns are matched by name.
  void reshape(const table_schema& table,
               std::span<const std::optional<std::uint16_t>> column_sources,
               const std::function<std::uint32_t()>& free_folder);

  /// Makes all rows stale. They stay until `start_sweep`.
  void start_generation();
  [[nodiscard]] bool may_have_stale_rows() const { return generation_ > 0; }
  void start_sweep() { sweep_from_ = ""; }
  [[nodiscard]] bool is_sweeping() const { return sweep_from_.has_value(); }

  /// Retracts some stale rows. @pre `is_sweeping`.
  void sweep(batch_builder& out);

  /// Erases the rows without a word, and goes on with none in `folder`.
  void forget(std::uint32_t folder);

private:
  /// How many rows have one identity: at most one, if that is a key.
  struct entry {
    std::uint32_t live = 0;
    std::uint32_t stale = 0;
    /// As `row_layouts` packs it; empty if there is none.
    std::string_view row;
  };

  [[nodiscard]] std::string prefix() const;
  void use_folder(std::uint32_t folder);
  /// These two results are valid until the next call.
  const std::string& name_of(row_view row);
  std::string& format(const entry& rows);
  [[nodiscard]] entry parse(std::string_view stored) const;
  /// Valid until the next use of `rows_`.
  entry read(const std::string& name);
  /// Takes `row` unless `rows` has one.
  void write(const std::string& name, const entry& rows, const row_view* row = nullptr);
  void set_table(const table_schema& table, const std::vector<std::string>& column_ids);
  void take_keyed(const row_view* before, const row_view* after, rules how, batch_builder& out);
  bool take_removal(row_view row);
  void take_addition(row_view row, change_kind kind, rules how, batch_builder& out);
  [[nodiscard]] bool may_be_older(row_view removed) const;
  void add(batch_builder& out, row_view row, row_header header, change_kind kind) const;
  void move_rows(std::uint32_t to);

  storage own_;
  std::uint32_t folder_ = 0;
  paged_folder rows_{*own_.state, prefix()};
  std::uint32_t generation_ = 0;
  /// The sink may have rows that were never in the mirror.
  bool has_skipped_rows_ = false;
  std::optional<std::string> sweep_from_;
  table_ref output_;
  /// The table with a name for each column that stays when the column is renamed.
  table_ref stored_as_;
  std::uint32_t last_column_id_ = 0;
  std::string room_;
  std::string name_;
  std::string content_;
};

} // namespace tailrace
