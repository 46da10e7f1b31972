#pragma once

#include "actors/chunk_depot.hpp"
#include "actors/job_counters.hpp"
#include "actors/ports.hpp"
#include "actors/spawn.hpp"
#include "actors/topology.hpp"

namespace tailrace {

/// The limits that bound a job's memory: see docs/architecture.md.
inline constexpr std::size_t chunk_bytes = std::size_t{3} << 20;
inline constexpr std::size_t merger_mailbox_bytes = std::size_t{4} << 20;
inline constexpr std::size_t stage_mailbox_bytes = std::size_t{2} << 20;
inline constexpr std::size_t writer_mailbox_bytes = std::size_t{5} << 20;

/// Which of `mergers` owns a table.
inline std::size_t merger_of(const table_schema& table, std::size_t mergers) {
  return table.id % mergers;
}

/// How old the last change before `mark` is; zero if the stream had caught up.
std::chrono::seconds lag_of(const stream_mark& mark);

/// What the actors of one run of the pipeline share in a process, between a start and the next
/// fault.
struct pipeline {
  caf::actor_system* system = nullptr;
  std::shared_ptr<const job_graph> graph;
  std::shared_ptr<state_store> store;
  std::shared_ptr<job_counters> counters;
  supervisor_actor coordinator;
  /// Requested when the run is torn down.
  std::stop_token stop;
  /// One for each source.
  std::shared_ptr<std::vector<chunk_depot>> depots;
  /// For the actors of a source: its place in the graph.
  std::size_t source_index = 0;

  [[nodiscard]] const source_node& source() const { return graph->sources[source_index]; }
  [[nodiscard]] job_counters::source& source_counters() const {
    return counters->sources[source_index];
  }

  /// Starts an actor whose logic is `Logic{pipeline, own handle, args...}`. Its failure goes to
  /// the coordinator.
  template <class Handle, class Logic, class... Args>
  [[nodiscard]] Handle spawn(const Args&... args) const {
    Handle handle;
    spawn_into(
        handle, *system,
        [shared = *this, args...](auto* self) {
          job_counters::of_this_thread() = shared.counters;
          return std::make_unique<Logic>(shared, Handle{self}, args...);
        },
        [coordinator = coordinator, stop = stop](const failure& reason) {
          if (!stop.stop_requested())
            post(coordinator, actor_failed{reason});
        });
    return handle;
  }
};

/// Opens the stream and, once connected, feeds it and the barriers to the mergers.
fetcher_actor spawn_binlog_fetcher(const pipeline& shared, stream_request request);

/// Plans chunks and hands them to the readers.
assigner_actor spawn_chunk_assigner(const pipeline& shared, const merger_setup& setup);

/// Reads chunks for any merger of its source. It is connected only while there are some.
reader_actor spawn_source_reader(const pipeline& shared, const reader_setup& setup);

/// Joins its tables' chunks with their stream, and sends both on.
merger_actor spawn_backfill_merger(const pipeline& shared, const merger_setup& setup,
                                   const assigner_actor& assigner);

/// Runs a chain of operators.
stage_actor spawn_operator_stage(const pipeline& shared, const stage_setup& setup,
                                 const topology::stage& nodes);

/// Drives one session of a sink.
writer_actor spawn_sink_writer(const pipeline& shared, const writer_setup& setup);

} // namespace tailrace
