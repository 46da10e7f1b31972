#pragma once

#include "connectors/source.hpp"

#include <list>
#include <set>

namespace tailrace {

/// The ranges that wait to be copied, cut into chunks one at a time, so that a plan is never
/// stale and never large. Learns the size of each table's rows as it goes.
class copy_queue {
public:
  /// `limit` holds for every chunk, but those that may be parked have `parked_bytes`.
  copy_queue(chunk_limit limit, std::size_t parked_bytes)
      : limit_(limit), parked_bytes_(parked_bytes) {}

  /// Replaces whatever waited of any version of `table`.
  void assign(const table_ref& table, copy_round round, const std::vector<key_range>& ranges);

  /// Queues `rest` of a chunk again, unless its table was assigned anew since.
  void put_back(const chunk& task, key_range rest, bool overflowed);

  /// Notes that a read of `task` gave `rows` rows in `bytes` bytes.
  void observe(const chunk& task, std::size_t rows, std::size_t bytes);

  /// The table and round that `take` would cut from; none if nothing waits.
  [[nodiscard]] std::optional<chunk> next() const;

  /// Cuts the next chunk, without an id. If that throws, the table's ranges are dropped.
  /// @pre Something waits, and not for an estimate.
  chunk take(snapshot_session& session);

  [[nodiscard]] bool lacks_next_estimate() const;

  /// Asks for the sizes of the next few tables that have none yet, and returns those tables.
  std::vector<table_ref> estimate_some(snapshot_session& session);

  /// Forgets what it has learnt. @pre Nothing waits, and no chunk will be put back.
  void clear() {
    tables_.clear();
    rows_left_ = 0;
  }

  /// A guess at the rows not yet read.
  [[nodiscard]] std::uint64_t rows_left() const { return rows_left_; }

  struct remainder {
    /// Guesses.
    std::uint64_t rows = 0;
    std::uint64_t chunks = 0;
    bool has_ranges = false;
  };

  /// @pre The table was assigned since the last `clear`.
  [[nodiscard]] remainder left_of(table_id table) const;

  /// Tells whether a chunk is a range of its table's latest assignment.
  [[nodiscard]] bool is_current(const chunk& task) const;

private:
  struct table_work {
    table_ref table;
    copy_round round = 0;
    std::list<key_range> ranges;
    /// Rows in the next chunk; 0 until the table's size is estimated.
    std::size_t chunk_rows = 0;
    std::uint64_t rows_left = 0;
    /// Its next range is taken whole. If that is too much, the read stops at its limit.
    bool seems_small = false;
  };

  table_work* work_for(const chunk& task);
  [[nodiscard]] std::size_t rows_that_fit(const table_schema& table, table_size sample) const;
  [[nodiscard]] std::size_t bytes_for(const table_schema& table) const;

  chunk_limit limit_;
  std::size_t parked_bytes_;
  std::map<table_id, table_work> tables_;
  /// The tables that have ranges, and those that have no estimate.
  std::set<table_id> waiting_;
  std::set<table_id> unmeasured_;
  std::uint64_t rows_left_ = 0;
  bool has_cut_ = false;
};

} // namespace tailrace
