#pragma once

#include "messages/checkpoint.hpp"
#include "messages/chunk.hpp"

#include <functional>
#include <span>
#include <stop_token>

namespace tailrace {

class findings;
class table_access;
struct connector_figures;
struct source_check;

/// What the stream delivers at once.
struct stream_step {
  /// Null if the step only reports progress.
  batch_ref rows;
  stream_mark mark;
  /// Takes place after the rows.
  schema_change change;
};

/// A source's log of changes. Used by one thread at a time; all members throw `failure`.
class change_stream {
public:
  virtual ~change_stream() = default;

  /// The tables that were captured as of the restored state.
  [[nodiscard]] virtual std::vector<table_ref> restored_tables() const = 0;

  /// Equals `sink_session::instance` if the sink would write into the source.
  [[nodiscard]] virtual std::string instance() const = 0;

  /// The next step, or none if it has not arrived; the stream then calls `wake` once it has.
  /// Blocks only to reconnect or to read definitions.
  virtual std::optional<stream_step> poll() = 0;

  /// What changed, since the last call, in the state that resumes right after the last step.
  virtual state_delta save() = 0;
};

struct table_size {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

/// A connection for copying tables. Used by one thread at a time; all members throw `failure`.
class snapshot_session {
public:
  virtual ~snapshot_session() = default;

  /// A cheap guess for each of `tables`.
  virtual std::vector<table_size> estimate(std::span<const table_ref> tables) {
    return std::vector<table_size>(tables.size());
  }

  /// A key inside `range`, before its end, that about `rows` rows precede; none if the range
  /// has no more rows than that.
  virtual std::optional<row_key> split_point(const table_ref& table, const key_range& range,
                                             std::size_t rows) = 0;

  /// The low mark's test: tells whether reads that start now see all that the stream had passed
  /// at `passed`. `latest` is the newest mark known, and may help to prove it.
  virtual bool sees(const stream_mark& passed, const stream_mark& latest) = 0;

  /// Reads as much of a chunk as its limit allows, as of one moment. @pre The table has a key.
  virtual chunk_rows read(const chunk& task) = 0;

  /// Reads a whole table as of one moment, in batches within `limit`. Returns the high mark for
  /// that moment, taken as soon after it as can be.
  virtual log_offset scan(const table_ref& table, chunk_limit limit,
                          const std::function<void(const batch_ref&)>& consume) = 0;

  /// The high mark: no read that has started saw a change that is logged after it.
  virtual log_offset log_end() = 0;

  /// For each of `keys`, how many of the ascending `bounds` come before it.
  virtual std::vector<std::size_t> place(const table_schema& table, std::span<const row_key> keys,
                                         std::span<const row_key> bounds) = 0;
};

struct stream_request {
  /// Empty for a first start.
  state_map restored;
  /// A first start numbers its tables from here, and has room for 2^32 of them.
  table_id first_table_id = 1;
  /// Selects restored tables to suspend, and to create and copy anew; may be null. If it selects
  /// all, the stream skips to the end of the log.
  std::function<bool(const table_name&)> resnapshot;
  /// See `sink::properties`.
  bool needs_full_rows = true;
  /// Called from any thread.
  std::function<void()> wake;
  std::stop_token stop;
};

/// A system to read from. Thread-safe; making one does no I/O. Requesting `stop` makes the
/// blocking calls of what was opened with it fail promptly.
class source {
public:
  struct properties {
    /// The most rows in a chunk.
    std::size_t chunk_rows = 0;
    /// The most sessions that may read chunks at once.
    std::size_t max_readers = 0;
    /// The job ends once every table is copied.
    bool bounded = false;
    /// In a cluster its tables may be copied in several processes, each with its own `source`.
    bool spans_processes = false;
  };

  virtual ~source() = default;

  [[nodiscard]] virtual properties describe() const = 0;

  virtual std::unique_ptr<change_stream> open_stream(const stream_request& request) = 0;

  /// The zone in which the server shows its TIMESTAMP columns. Asks it the first time.
  virtual zone_ref server_zone(const std::stop_token& /*stop*/) { return nullptr; }

  /// Adds all that would keep the job from reading. Returns the tables that it would capture now.
  virtual std::vector<table_ref> check(const source_check& /*job*/, findings& /*found*/) {
    return {};
  }

  /// For `verify`; null if it has no tables to read again.
  virtual std::shared_ptr<table_access> access() { return nullptr; }

  /// Adds what it has counted in this process. Does no I/O.
  virtual void measure(connector_figures& /*figures*/) const {}

  /// Connects on first use.
  virtual std::unique_ptr<snapshot_session> open_snapshot(std::stop_token stop) = 0;
};

} // namespace tailrace
