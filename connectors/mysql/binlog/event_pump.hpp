#pragma once

#include "connectors/mysql/binlog/log_position.hpp"
#include "connectors/mysql/connection.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace tailrace::mysql {

struct file_sequence;

struct dump_request {
  endpoint server;
  std::uint32_t server_id = 0;
  std::chrono::milliseconds heartbeat_interval{0};
  /// By file and offset; if the file is empty, all transactions that are not in `executed`.
  log_point from;
  /// The log is known to reach this far, so a pause before it does not mean that it ran dry.
  log_offset known_end;
  log_rules rules;
  /// Its server is PolarDB-X.
  bool is_polardbx = false;
  /// The same stretch will soon be read again.
  bool is_preview = false;
};

/// An id for a dump that is unlikely to be that of any other, or of a server.
std::uint32_t random_server_id();

struct fetched_events {
  /// Null if nothing has arrived.
  event_block events;
  /// The server had nothing more to send.
  bool ran_dry = false;
};

/// Receives a binlog dump on a thread of its own, which blocks for it. Files that the server no
/// longer has come from the job's archive, if it has one. Verifies and removes checksums. Holds
/// about two blocks, then stops reading.
class event_pump {
public:
  /// Connects, and calls `wake` whenever `take` has something new.
  event_pump(const dump_request& request, std::function<void()> wake, const std::stop_token& stop);
  ~event_pump();

  event_pump(const event_pump&) = delete;
  event_pump& operator=(const event_pump&) = delete;

  /// All that has arrived. Once that is taken, throws whatever ended the dump.
  fetched_events take();

private:
  /// Returns where the server's own log takes over.
  log_point read_archive(const dump_request& request, file_sequence& sequence,
                         const std::stop_token& stop);
  void read_server(const dump_request& request, const log_point& from, file_sequence& sequence,
                   const std::stop_token& stop);
  void publish(byte_buffer& events, bool ran_dry, const std::stop_token& stop);

  connection session_;
  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable_any has_room_;
  byte_buffer arrived_;
  bool ran_dry_ = false;
  std::exception_ptr ended_;
  std::jthread thread_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

} // namespace tailrace::mysql
