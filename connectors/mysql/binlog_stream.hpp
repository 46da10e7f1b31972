#pragma once

#include "connectors/mysql/config.hpp"
#include "connectors/rate_limiter.hpp"

#include <atomic>

namespace tailrace::mysql {

/// What a source's streams tell for `source::measure`. Thread-safe.
struct stream_figures {
  std::atomic<std::uint64_t> reconnects = 0;
  /// As in `source_server`.
  std::atomic<std::chrono::seconds> log_retention{};

  void add_to(connector_figures& figures) const;
};

/// Opens the binlog as `source::open_stream` describes. `config`, `figures`, and `limiter` unless
/// it is null, must outlive the stream.
std::unique_ptr<change_stream> open_binlog_stream(const source_config& config,
                                                  rate_limiter* limiter, stream_figures& figures,
                                                  const stream_request& request);

} // namespace tailrace::mysql
