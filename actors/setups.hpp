#pragma once

#include "messages/protocols.hpp"

namespace tailrace {

// What it takes to start each of a run's actors, in any process that has the job's graph.

/// The actors of one node, as one of their senders sees them.
struct output_port {
  std::vector<receiver_actor> receivers;
  /// Which of their edges this sender is.
  std::size_t edge = 0;
  /// The mailbox limit of each.
  std::size_t limit = 0;
  /// Their node's id.
  std::string node;
};

/// See `stream_request`.
struct fetcher_setup {
  std::size_t source = 0;
  state_map restored;
  table_id first_table_id = 1;
  /// A `table_pattern`, or empty.
  std::string resnapshot;
  bool needs_full_rows = true;
};

struct reader_setup {
  std::size_t source = 0;
  /// See `parked_rows::writers`. If there are none, it sends all rows to their mergers.
  std::vector<std::size_t> writers;
};

struct merger_setup {
  std::size_t source = 0;
  std::size_t index = 0;
  std::size_t count = 1;
  /// The source's mergers share them.
  std::vector<reader_actor> readers;
  bool has_remote_readers = false;
  fetcher_actor fetcher;
  std::vector<output_port> outputs;
  /// All restored tables and the state of all mergers.
  std::vector<table_ref> tables;
  state_map restored;
  bool after_crash = false;
  bool needs_full_rows = true;
};

struct stage_setup {
  /// A place in the topology's stages.
  std::size_t index = 0;
  std::vector<output_port> outputs;
  /// The restored tables of all sources.
  std::shared_ptr<const std::vector<table_ref>> captured;
};

/// See `sink_start`.
struct run_epoch {
  std::uint64_t number = 0;
  std::uint64_t of_savepoint = 0;
  bool is_clustered = false;
};

struct writer_setup {
  /// The sink's place in the graph.
  std::size_t sink = 0;
  std::size_t index = 0;
  std::size_t count = 1;
  checkpoint_id restored = 0;
  run_epoch epoch;
};

using actor_setup =
    std::variant<fetcher_setup, reader_setup, merger_setup, stage_setup, writer_setup>;

} // namespace tailrace
