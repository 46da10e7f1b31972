#pragma once

#include "connectors/mysql/config.hpp"
#include "connectors/rate_limiter.hpp"

namespace tailrace::mysql {

/// What a session reads, and from where. The functions are asked once per version of a table, and
/// may be null.
struct snapshot_setup {
  endpoint server;
  /// May be null.
  rate_limiter* limiter = nullptr;
  /// For each column, whether it is read. The others are NULL.
  std::function<std::vector<bool>(const table_schema&)> columns_of;
  /// An operand of AND that the rows of a copy must pass; empty for none. Rows that are asked for
  /// by key need not.
  std::function<std::string(const table_schema&)> condition_of;
  /// Turns each batch that was read into what the job asks for. It must leave keys alone.
  std::function<batch_ref(const batch_ref&)> settle = std::identity{};
  /// Without a log, the session needs only SELECT, sees everything, and all its marks are zero.
  bool has_log = true;
  /// JSON documents get their `json_scalar_mark`s.
  bool marks_json = false;
};

/// Takes no locks and keeps no transaction open beyond the one SELECT that reads a chunk.
std::unique_ptr<snapshot_session> open_snapshot_session(snapshot_setup setup, std::stop_token stop);

} // namespace tailrace::mysql
