#pragma once

#include "actors/merge/chunk_window.hpp"
#include "actors/merge/table_merger.hpp"

namespace tailrace {

/// Copies a table with a key so that each key's changelog is well formed: a key's changes pass
/// once its range is copied, and until then only shape the chunk that will carry it.
class range_merger final : public table_merger {
public:
  /// See `sink::properties` for `needs_full_rows`.
  range_merger(merge_port& port, table_ref table, copy_ledger ledger, bool needs_full_rows)
      : port_(port), table_(std::move(table)), ledger_(std::move(ledger)),
        needs_full_rows_(needs_full_rows) {}

  void begin(copy_round round) override;
  std::vector<verdict> judge(std::span<const row_view> changes, const stream_mark& from) override;
  void open(const chunk& task) override;
  void hold(chunk_id id, held_chunk read) override { chunks_.at(id).read = std::move(read); }
  std::vector<chunk_id> advance(const stream_mark& now) override;
  [[nodiscard]] const copy_ledger& ledger() const override { return ledger_; }

private:
  struct open_chunk {
    key_range range;
    chunk_window window;
    std::optional<held_chunk> read;
  };

  void emit(chunk_id id, open_chunk& ripe, const held_chunk& read);

  merge_port& port_;
  table_ref table_;
  copy_ledger ledger_;
  bool needs_full_rows_;
  std::map<chunk_id, open_chunk> chunks_;
};

} // namespace tailrace
