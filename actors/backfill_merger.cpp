#include "actors/cascade/cascade_stage.hpp"
#include "actors/pipeline.hpp"
#include "state/state_names.hpp"

namespace tailrace {
namespace {

/// Changes of keyed state stay in memory until a checkpoint, so this many call for one.
constexpr std::size_t max_unsaved_bytes = std::size_t{6} << 20;

/// Never stops taking the stream for a chunk's sake: a chunk waits for the stream, so that would
/// deadlock.
class backfill_merger final : merge_port {
public:
  backfill_merger(pipeline shared, merger_actor self, const merger_setup& setup,
                  assigner_actor assigner)
      : shared_(std::move(shared)), self_(std::move(self)), index_(setup.index),
        count_(setup.count), fetcher_(setup.fetcher), assigner_(std::move(assigner)),
        output_(setup.outputs, *shared_.counters, shared_.source().id, setup.count),
        child_rows_(*shared_.store, shared_.source().id + state_part::cascade),
        stage_(*this, child_rows_, setup.needs_full_rows, setup.restored) {
    auto tables = setup.tables;
    std::erase_if(tables, [this](const table_ref& table) { return !owns(*table); });
    stage_.restore(tables, setup.restored, setup.after_crash);
    report_progress();
  }

  ~backfill_merger() override = default;

  void on(delivery next) {
    if (const auto* marker = std::get_if<barrier_ref>(&next.content)) {
      pass_barrier(*marker);
    } else {
      auto& [rows, mark] = std::get<marked_rows>(next.content);
      is_paused_ = false;
      if (rows || mark.caught_up)
        shared_.source_counters().emit_lag = lag_of(mark);
      stage_.filter(rows, mark_);
      mark_ = std::move(mark);
    }
    post_when_sent(fetcher_, credit{index_, next.sequence});
    advance();
  }

  void on(const credit& returned) {
    output_.acknowledge(returned);
    advance();
  }

  void on(open_window request) {
    requests_.push_back(std::move(request));
    advance();
  }

  void on(chunk_read result) {
    post(assigner_, reader_done{result.id, result.rows, result.bytes});
    held_[result.id] = {result.reader, result.parked.has_value()};
    if (!stage_.copies().hold(result.id, {std::move(result.content), result.high, result.settled,
                                          std::move(result.parked)}))
      forget(result.id);
    advance();
  }

  void on(copy_failed report) {
    failures_.push_back(std::move(report));
    advance();
  }

private:
  struct holding {
    reader_actor reader;
    /// No writer is going to claim its parked rows, as things stand.
    bool must_drop = false;
  };

  void forget(chunk_id id) {
    if (const auto entry = held_.extract(id); entry && entry.mapped().must_drop)
      post(entry.mapped().reader, drop_chunk{id});
  }

  [[nodiscard]] bool owns(const table_schema& table) const {
    return merger_of(table, count_) == index_;
  }

  template <class Handle, class Message>
  void post_when_sent(const Handle& to, const Message& message) {
    output_.push(batch_ref{}, [to, message] { post(to, message); });
  }

  void pass_barrier(const barrier_ref& marker) {
    is_paused_ = is_paused_ || marker->last || !marker->change.tables.empty();
    auto changes = marker->change.tables;
    std::erase_if(changes, [this](const table_change& change) {
      return !owns(change.after ? *change.after : *change.before);
    });
    stage_.apply(changes);
    for (const auto id : marker->copy_again)
      stage_.copy_again(id);
    report_progress();
    has_asked_for_checkpoint_ = false;
    output_.push(marker);
    post(shared_.coordinator,
         barrier_passed{{{shared_.source().id + state_part::backfill, stage_.save()}},
                        {child_rows_.seal()},
                        stage_.copies().tables_left() > 0});
  }

  void advance() {
    if (is_paused_)
      return;
    std::erase_if(failures_, [this](const copy_failed& report) {
      const bool is_current = stage_.copies().is_current(report.table->id, report.round);
      if (is_current && report.high <= mark_.offset)
        throw failure{report.reason};
      return !is_current;
    });
    // The stream has priority: no window opens while it lags.
    if (mark_.at_boundary && mark_.caught_up)
      for (const auto& [task, reader] : std::exchange(requests_, {}))
        if (const auto* opened = stage_.open(task, mark_))
          post(reader, read_chunk{task, *opened, mark_, self_});
    if (child_rows_.unsaved_bytes() >= max_unsaved_bytes &&
        !std::exchange(has_asked_for_checkpoint_, true))
      post(shared_.coordinator, needs_checkpoint{});
    // Chunks leave together, while no change waits, since each switch between them drains.
    if (!is_blocked() && !has_asked_for_checkpoint_)
      stage_.copies().advance(mark_);
    stage_.request_chunks();
    report_progress();
  }

  void report_progress() {
    const merger_progress now{shared_.source_index, index_, stage_.copies().tables_left(),
                              mark_.is_past_opening && !stage_.is_behind()};
    if (std::exchange(reported_, now) == now)
      return;
    post(shared_.coordinator, now);
    if (now.tables_left == 0)
      session_.reset();
  }

  std::vector<std::size_t> place(const table_schema& table, std::span<const row_key> keys,
                                 std::span<const row_key> bounds) override {
    if (!session_)
      session_ = shared_.source().source->open_snapshot(shared_.stop);
    return session_->place(table, keys, bounds);
  }

  void request_ranges(const table_ref& table, copy_round round,
                      std::vector<key_range> ranges) override {
    post(assigner_, copy_ranges{table, round, std::move(ranges), self_});
  }

  void request_keys(chunk task) override { post(assigner_, copy_keys{std::move(task), self_}); }

  void emit(payload content) override {
    auto* parked = std::get_if<parked_range>(&content);
    auto* copied = parked != nullptr ? &parked->chunk : std::get_if<copied_range>(&content);
    if (copied != nullptr)
      copied->round = stage_.copies().wave_of(copied->table->id);
    if (parked != nullptr)
      held_.at(parked->rows.id).must_drop = false;
    else
      shared_.counters->note_read(shared_.source_index, rows_of(content), copied != nullptr);
    output_.push(std::move(content));
  }

  [[nodiscard]] bool is_blocked() const override { return output_.is_waiting(); }

  void request_piece(chunk_id id) override { post_when_sent(held_.at(id).reader, next_piece{id}); }

  void release(chunk_id id, std::optional<key_range> rest, bool overflowed) override {
    forget(id);
    post_when_sent(assigner_, chunk_done{id, std::move(rest), overflowed});
  }

  pipeline shared_;
  merger_actor self_;
  std::size_t index_;
  std::size_t count_;
  fetcher_actor fetcher_;
  assigner_actor assigner_;
  metered_output output_;
  /// For placing keys, while a table is being copied.
  std::unique_ptr<snapshot_session> session_;
  keyed_state child_rows_;
  bool has_asked_for_checkpoint_ = false;
  cascade_stage stage_;
  stream_mark mark_;
  std::vector<open_window> requests_;
  std::map<chunk_id, holding> held_;
  std::vector<copy_failed> failures_;
  std::optional<merger_progress> reported_;
  /// From the start, and from a schema change, until the stream says that the sink is ready.
  bool is_paused_ = true;
};

} // namespace

merger_actor spawn_backfill_merger(const pipeline& shared, const merger_setup& setup,
                                   const assigner_actor& assigner) {
  return shared.spawn<merger_actor, backfill_merger>(setup, assigner);
}

} // namespace tailrace
