#pragma once

#include "actors/routing/feed_ledger.hpp"
#include "actors/routing/rules.hpp"
#include "messages/row_batch.hpp"
#include "state/paged_folder.hpp"

#include <set>

namespace tailrace::routing {

/// Knows which source table each key of a shared output table came from, so that no row of one
/// overwrites or removes that of another. Uses the names in its state that start with "claims/".
class shard_guard {
public:
  /// One feeder's way into one output table.
  struct shard {
    table_name source;
    std::uint64_t serial = 0;
    std::uint64_t epoch = 0;
    /// All that it still sends are retractions.
    bool has_departed = false;
    table_ref target;
    std::uint64_t target_serial = 0;
    /// A materializer follows, which takes away just the row that is removed.
    bool keeps_removals = false;
    /// The form of its rows, with the target's key.
    table_ref rows;
  };

  /// The references must outlive it.
  shard_guard(const rule_set& rules, const feed_ledger& ledger, keyed_state& state)
      : rules_(rules), ledger_(ledger), state_(state) {}

  /// False for the removal of a row whose key has gone to another table. Throws as `end_batch`.
  bool admits(const shard& from, row_view row);

  /// Stores the claims. Throws a permanent `failure` if a row has taken the key of another table's,
  /// which that has not given up since. So a row may be moved by inserting it first.
  void end_batch();

  /// Forgets an output table.
  static void discard(keyed_state& state, std::uint64_t target_serial);

private:
  struct dispute {
    const shard* taker;
    table_name holder;
    std::uint64_t holder_serial;
    std::string shown_key;
  };

  /// The output's serial, and the key's name in its folder.
  using claim_key = std::pair<std::uint64_t, std::string>;

  /// Sets `key_`, and returns its folder.
  paged_folder& turn_to(const shard& from, row_view row);
  void take(const shard& from, row_view row, std::string_view held);
  [[noreturn]] void refuse(const dispute& found) const;

  const rule_set& rules_;
  const feed_ledger& ledger_;
  keyed_state& state_;
  /// By the serials of their outputs; and those that this batch has used.
  std::map<std::uint64_t, paged_folder> claims_;
  std::set<paged_folder*> used_;
  std::map<claim_key, dispute> disputes_;
  claim_key key_;
  byte_buffer text_;
};

/// A pattern for all tables that feed `target`, in the notation of `tables`.
std::string feeders_pattern(const rule_set& rules, const table_name& target);

} // namespace tailrace::routing
