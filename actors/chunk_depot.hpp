#pragma once

#include "messages/flow.hpp"

#include <map>
#include <mutex>

namespace tailrace {

/// Not if the merger must see the rows: to count them by value, or to index them for cascades.
inline bool may_park(const table_schema& table) {
  return !table.key.empty() && !table.has_unlogged_cascades;
}

/// Has the `parked_rows` of one source in one process, from their reader until a writer claims
/// them. Thread-safe.
class chunk_depot {
public:
  void park(chunk_id id, batch_ref rows);

  /// For a chunk that has become void.
  void drop(chunk_id id);

  /// The chunk as its merger would have sent it. @pre Its rows are here.
  copied_range claim(const parked_range& ticket);

private:
  batch_ref take(chunk_id id);

  std::mutex mutex_;
  std::map<chunk_id, batch_ref> parked_;
};

} // namespace tailrace
