#pragma once

#include "messages/checkpoint.hpp"
#include "state/durable_files.hpp"

#include <cstdint>

namespace rocksdb {
class DB;         // NOLINT(readability-identifier-naming)
class WriteBatch; // NOLINT(readability-identifier-naming)
} // namespace rocksdb

namespace tailrace {

/// Shows that a database has lost a synced write, which RocksDB takes for a loss of power.
///
/// Each such write puts a key with its number and erases that of the write before, so a gap leaves
/// two keys. A lost end shows against a file that gets the number once the write is on disk. That
/// file is never synced: it may fall behind, but cannot be ahead. Not thread-safe.
class sync_chain {
public:
  /// Reads the file. For a database that is being written, do so before opening that.
  explicit sync_chain(std::filesystem::path folder);

  /// Throws `failure` if a write is missing.
  void verify(rocksdb::DB& database);

  /// Makes `batch` the next write.
  void link(rocksdb::WriteBatch& batch) const;

  /// The same, for a write that is not a batch: the changes to add to it.
  [[nodiscard]] state_delta link() const;

  /// To be called once that batch is on disk.
  void note_synced();

private:
  std::filesystem::path folder_;
  std::uint64_t last_ = 0;
  std::optional<open_file> witness_;
};

} // namespace tailrace
