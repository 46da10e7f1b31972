#pragma once

#include "actors/copy_progress.hpp"
#include "actors/edge_meter.hpp"
#include "actors/graph.hpp"
#include "messages/failure.hpp"

namespace tailrace {

/// What the actors of one process count, for `job_status`. Reading it needs no message, so a
/// status is at hand however full the pipeline is. Thread-safe. What a member returns by reference
/// lives as long as it does, and is meant to be looked up once.
///
/// The process with the job's coordinator has one for the life of the job. A worker has one for
/// each run, whose `status` it sends to that one once a second.
class job_counters {
public:
  using count = std::atomic<std::uint64_t>;

  struct source {
    count rows_to_copy;
    count tables;
    count tables_to_copy;
    /// See `source_status`.
    std::atomic<std::chrono::seconds> lag;
    std::atomic<std::chrono::seconds> emit_lag;
    std::atomic<wall_time> last_row;
    copy_progress copies;
  };

  explicit job_counters(std::shared_ptr<const job_graph> graph);

  /// The job for which the calling thread works, if any: it gets that thread's warnings.
  static std::weak_ptr<job_counters>& of_this_thread();

  [[nodiscard]] const std::string& job_name() const { return graph_->name; }
  [[nodiscard]] job_status status() const;

  /// A source has sent `rows` on, if there are any.
  void note_read(std::size_t index, const batch_ref& rows, bool are_copied);

  /// For the members of `node_status`.
  count& rows_of(const std::string& node);
  count& counter(const std::string& node, const std::string& name);
  edge_meter& edge(const std::string& from, const std::string& to);

  /// Takes the latest status of a worker's part in the run.
  void note_part(const std::string& worker, job_status part);

  /// The run is over: what it counted stays in the totals, and what it gauged goes.
  void end_run();

  /// Another run is to follow, because of a fault.
  void note_restart();

  void note_placement(std::map<std::string, std::vector<std::string>> placement);

  /// Barriers set out; and all that came before them is delivered.
  void begin_checkpoint();
  void end_checkpoint(checkpoint_id id);

  void note(const schema_change& change);
  void note(job_event::kind what, std::string_view text);

  std::vector<source> sources;
  std::atomic<job_phase> phase = job_phase::starting;
  count rows_read;
  count rows_written;
  count rows_copied;
  count tables;
  count tables_to_copy;
  std::atomic<checkpoint_id> last_checkpoint;

private:
  using clock = std::chrono::steady_clock;

  struct node {
    count rows;
    std::map<std::string, count> counters;
    std::map<std::string, edge_meter> outputs;
  };

  [[nodiscard]] std::map<std::string, connector_figures> measure_connectors() const;
  [[nodiscard]] job_status own_part(std::map<std::string, connector_figures> figures) const;

  std::shared_ptr<const job_graph> graph_;
  /// The connectors may have served an earlier run.
  std::map<std::string, connector_figures> figures_at_start_;
  mutable std::mutex mutex_;
  std::map<std::string, node> nodes_;
  /// Of each source's node.
  std::vector<count*> rows_out_;
  std::map<std::string, job_status> parts_;
  /// What this process has noted, and the parts of runs that are over.
  job_status settled_;
  /// From when a checkpoint has been awaited, through any restarts.
  std::optional<clock::time_point> overdue_since_;
  /// Of the checkpoint under way: its start, and how far each source had read by then.
  clock::time_point checkpoint_start_;
  std::map<std::string, wall_time> read_until_;
};

} // namespace tailrace
