#include "actors/copy_queue.hpp"
#include "actors/pipeline.hpp"

namespace tailrace {
namespace {

using std::chrono::steady_clock;

class chunk_assigner {
public:
  chunk_assigner(pipeline shared, assigner_actor self, const std::vector<reader_actor>& readers,
                 std::size_t parked_bytes)
      : shared_(std::move(shared)), self_(std::move(self)), readers_(readers),
        queue_({shared_.source().source->describe().chunk_rows, chunk_bytes}, parked_bytes),
        idle_(readers_.begin(), readers_.end()) {}

  void on(const copy_ranges& work) {
    mergers_[work.table->id] = work.merger;
    queue_.assign(work.table, work.round, work.ranges);
    if (work.ranges.empty())
      progress_.cancel(work.table->id);
    else
      progress_.begin(*work.table);
    wake_up();
  }

  void on(copy_keys work) {
    mergers_[work.task.table->id] = work.merger;
    work.task.limit = {work.task.keys.size(), chunk_bytes};
    key_lists_.push_back(std::move(work.task));
    wake_up();
  }

  void on(const reader_done& report) {
    const auto found = chunks_.find(report.id);
    if (found == chunks_.end())
      return;
    auto& [task, reader] = found->second;
    queue_.observe(task, report.rows, report.bytes);
    if (queue_.is_current(task)) {
      progress_.note_read(task.table->id, report.rows);
      note_left(task.table->id, true);
    }
    // The reader of a table without a key keeps its pieces.
    if (!task.table->key.empty())
      idle_.push_back(std::exchange(reader, {}));
    wake_up();
  }

  void on(chunk_done report) {
    auto done = chunks_.extract(report.id);
    if (done.empty())
      return;
    auto& [task, reader] = done.mapped();
    if (reader)
      idle_.push_back(std::move(reader));
    if (report.rest)
      queue_.put_back(task, std::move(*report.rest), report.overflowed);
    if (queue_.is_current(task))
      progress_.note_finished(task.table->id, is_copied(task.table->id));
    wake_up();
  }

  /// Does one query's worth of work, so that readers' reports are heard in between.
  void on(wake /*unused*/) {
    is_waking_ = false;
    if (chunks_.empty() && key_lists_.empty() && !queue_.next())
      wind_down();
    else if (assign_chunk() || estimate_some())
      wake_up();
    shared_.source_counters().rows_to_copy = queue_.rows_left();
  }

private:
  /// Rows that are logged in part bring a trickle of work, which should not reconnect each time.
  static constexpr std::chrono::milliseconds linger{1000};

  struct assignment {
    chunk task;
    /// Null once it has read the chunk.
    reader_actor reader;
  };

  snapshot_session& session() {
    if (!session_)
      session_ = shared_.source().source->open_snapshot(shared_.stop);
    return *session_;
  }

  void wake_up() {
    if (!std::exchange(is_waking_, true))
      post(self_, wake{});
  }

  void note_left(table_id table, bool has_started) {
    const auto left = queue_.left_of(table);
    progress_.note_left(table, left.rows, left.chunks, has_started);
  }

  [[nodiscard]] bool is_copied(table_id table) const {
    return !queue_.left_of(table).has_ranges &&
           std::ranges::none_of(chunks_, [&](const auto& each) {
             return each.second.task.table->id == table && queue_.is_current(each.second.task);
           });
  }

  bool estimate_some() {
    const auto tables = queue_.estimate_some(session());
    for (const auto& table : tables)
      note_left(table->id, false);
    return !tables.empty();
  }

  /// A chunk's memory is reserved from here until it leaves its merger, so a reader never waits
  /// for room. Each reader may read one chunk while another of its own is held.
  bool assign_chunk() {
    const auto next = queue_.next();
    if ((key_lists_.empty() && !next) || chunks_.size() >= 2 * readers_.size() || idle_.empty())
      return false;
    if (!key_lists_.empty()) {
      hand_out(std::move(key_lists_.front()));
      key_lists_.pop_front();
      keep_until_ = steady_clock::now() + linger;
    } else if (queue_.lacks_next_estimate()) {
      estimate_some();
    } else if (next) {
      plan(next->table, next->round);
    }
    return true;
  }

  void plan(const table_ref& table, copy_round round) {
    try {
      hand_out(queue_.take(session()));
      note_left(table->id, true);
    } catch (const failure& reason) {
      if (reason.kind() == fault::passing)
        throw;
      post(mergers_.at(table->id), copy_failed{table, round, reason, session().log_end()});
    }
  }

  void hand_out(chunk task) {
    task.id = ++last_id_;
    post(mergers_.at(task.table->id), open_window{task, idle_.front()});
    chunks_[last_id_] = {std::move(task), idle_.front()};
    idle_.pop_front();
    are_resting_ = false;
  }

  void wind_down() {
    queue_.clear();
    const auto now = steady_clock::now();
    if (now >= keep_until_) {
      if (!std::exchange(are_resting_, true))
        for (const auto& reader : readers_)
          post(reader, rest_reader{});
      session_.reset();
    } else if (now >= next_look_) {
      next_look_ = now + linger;
      post_after(linger, self_, wake{});
    }
  }

  pipeline shared_;
  assigner_actor self_;
  std::vector<reader_actor> readers_;
  copy_queue queue_;
  copy_progress& progress_ = shared_.source_counters().copies;
  std::deque<chunk> key_lists_;
  std::unique_ptr<snapshot_session> session_;
  std::map<table_id, merger_actor> mergers_;
  /// They take turns, which spreads the work over their workers.
  std::deque<reader_actor> idle_;
  bool are_resting_ = true;
  std::map<chunk_id, assignment> chunks_;
  chunk_id last_id_ = 0;
  bool is_waking_ = false;
  steady_clock::time_point keep_until_;
  steady_clock::time_point next_look_;
};

} // namespace

assigner_actor spawn_chunk_assigner(const pipeline& shared, const merger_setup& setup) {
  // A chunk takes some six messages between workers, whatever its size. A worker has at most about
  // half of such readers, so their chunks may be twice as large.
  const auto parked_bytes = setup.has_remote_readers ? 2 * chunk_bytes : chunk_bytes;
  return shared.spawn<assigner_actor, chunk_assigner>(setup.readers, parked_bytes);
}

} // namespace tailrace
