#pragma once

#include "messages/checkpoint.hpp"

#include <filesystem>

namespace rocksdb {
class DB;     // NOLINT(readability-identifier-naming)
class Status; // NOLINT(readability-identifier-naming)
} // namespace rocksdb

namespace tailrace {

/// Changes, by what their keys start with. The keys of one part all lie before those of the next.
using write_parts = std::vector<std::pair<std::string, const state_delta*>>;

/// The least key that is greater than all that start with `prefix`.
std::string first_beyond(std::string prefix);

/// Adds one change to a `rocksdb::WriteBatch` or `SstFileWriter`.
template <class Writer>
auto add_change(Writer& out, const std::string& key, const std::optional<std::string>& content) {
  if (content)
    return out.Put(key, *content);
  return key.ends_with('/') ? out.DeleteRange(key, first_beyond(key)) : out.Delete(key);
}

/// Makes the changes atomically, and returns when they and all earlier writes are on disk. They go
/// straight into table files, so neither the log nor memory takes a copy of them. The files are
/// made in the folder `drafts`, which is for one call at a time. Throws
/// `std::filesystem::filesystem_error` too.
rocksdb::Status write_in_bulk(rocksdb::DB& database, const write_parts& parts,
                              const std::filesystem::path& drafts);

} // namespace tailrace
