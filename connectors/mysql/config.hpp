#pragma once

#include "connectors/evolution_policy.hpp"
#include "connectors/mysql/log_rules.hpp"
#include "connectors/mysql/table_demands.hpp"
#include "connectors/sink.hpp"
#include "connectors/source.hpp"

#include <chrono>

namespace tailrace::mysql {

enum class tls_mode { disabled, preferred, required, verify_ca, verify_identity };

/// How to reach one server.
struct endpoint {
  std::string hostname;
  std::uint16_t port = 3306;
  std::string username;
  std::string password;
  tls_mode tls = tls_mode::preferred;
  /// PEM files. Without `tls_ca`, verification uses the system's authorities.
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  /// Lets a connection without TLS ask the server for the RSA key that protects the password.
  bool allow_public_key_retrieval = true;
  std::chrono::milliseconds connect_timeout{30'000};
  std::size_t connect_retries = 3;
  /// The longest silence in a reply before the connection counts as lost.
  std::chrono::milliseconds network_timeout{600'000};
};

enum class startup_mode {
  initial,
  snapshot,
  latest_offset,
  earliest_offset,
  specific_offset,
  timestamp
};

/// Where `specific_offset` and `timestamp` begin.
struct startup_point {
  std::string file;
  std::uint64_t offset = 0;
  /// The transactions that count as read. Takes precedence over `file` and `offset`.
  std::string gtids;
  std::uint64_t skip_events = 0;
  std::uint64_t skip_rows = 0;
  /// Milliseconds since 1970.
  std::uint64_t time = 0;
};

enum class new_tables {
  copied,
  /// Their changes are delivered, and not the rows that they already have.
  followed,
  left_out,
};

struct source_config {
  endpoint server;
  /// Tells whether the job captures a table. Thread-safe.
  std::function<bool(const table_name&)> captures;
  /// The option `tables`, as it was given; empty if the job names its tables in another way.
  std::string table_list;
  table_demands demands;
  log_rules log;
  /// What becomes of tables that match a job with state, and did not when it stopped.
  new_tables at_restart = new_tables::copied;
  /// And of those that come to match while it runs.
  new_tables while_running = new_tables::copied;
  /// Random if unset.
  std::optional<std::uint32_t> server_id;
  startup_mode startup = startup_mode::initial;
  startup_point start_at;
  /// The most rows a second, over the snapshot and the stream together.
  std::optional<std::uint64_t> rate_limit;
  std::size_t chunk_rows = 32768;
  /// The most connections that read chunks at once.
  std::size_t pool_size = 20;
  /// Zero turns heartbeats off, which leaves only `network_timeout` to find a dead connection.
  std::chrono::milliseconds heartbeat_interval{2000};
  /// Threads that decode row events; 0 decodes on the fetcher's own, unset chooses by core count.
  std::optional<std::size_t> decoder_threads;
  /// Works out the changes that foreign keys make to child rows, where the server does not log
  /// them.
  bool derives_cascades = true;
  /// Differs if the options behind `demands.withholds`, `log.archive` or `log.filter` do. Holds no
  /// secret.
  std::string signature;
};

std::shared_ptr<source> make_source(source_config config);

} // namespace tailrace::mysql
