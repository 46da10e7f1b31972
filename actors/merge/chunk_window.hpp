#pragma once

#include "messages/chunk.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <span>

namespace tailrace {

/// The last change to each key of a chunk's range since before the chunk was read. Laying them
/// over the chunk gives the range as of the stream's position, whichever of them the read saw.
class chunk_window {
public:
  /// Holds at most `limit` bytes, or one row.
  explicit chunk_window(std::size_t limit) : limit_(limit) {}

  void note(row_key key, row_view change);

  /// It has let its changes go, so the chunk must be read again.
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }

  [[nodiscard]] std::vector<row_key> keys() const;
  void forget(const row_key& key) { last_.erase(key); }

  /// Those that its keys have now; null if all are gone.
  [[nodiscard]] batch_ref rows(const table_ref& table) const;

private:
  std::size_t limit_;
  std::size_t bytes_ = 0;
  bool has_overflowed_ = false;
  /// The encoded row, or nothing if it is gone.
  boost::unordered_flat_map<row_key, std::string> last_;
};

/// The rows of a range now, from those that were `read`, and its window's `keys` and `rows`. Null
/// if there are none.
batch_ref lay_over(const table_ref& table, const batch_ref& read, std::span<const row_key> keys,
                   const batch_ref& rows);

} // namespace tailrace
