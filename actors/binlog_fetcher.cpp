#include "actors/edge.hpp"
#include "actors/overlay.hpp"
#include "actors/pipeline.hpp"
#include "connectors/resnapshot_miss.hpp"
#include "messages/batch_builder.hpp"

namespace tailrace {
namespace {

class binlog_fetcher {
public:
  binlog_fetcher(pipeline shared, fetcher_actor self,
                 const std::shared_ptr<stream_request>& request)
      : shared_(std::move(shared)), self_(std::move(self)), stream_(open(std::move(*request))) {
    unsaved_ = stream_->save();
    post(shared_.coordinator, stream_opened{shared_.source_index, stream_->restored_tables(),
                                            stream_->instance(), misses_resnapshot_});
  }

  void on(const connect_fetcher& wiring) {
    for (const auto& merger : wiring.mergers)
      mergers_.push_back(edge_to(merger, 0, merger_mailbox_bytes / wiring.mergers.size(), meter_));
  }

  void on(wake /*unused*/) {
    is_waking_ = false;
    fetch();
  }

  void on(const credit& returned) {
    mergers_[returned.output].acknowledge(returned.sequence);
    fetch();
  }

  void on(const start_checkpoint& request) {
    requested_ = request;
    send_barrier_if_due();
  }

  void on(resume_stream /*unused*/) {
    if (has_sent_last_)
      return;
    is_paused_ = false;
    send(nullptr);
    fetch();
  }

private:
  std::unique_ptr<change_stream> open(stream_request request) {
    request.wake = [this] { wake_up(); };
    request.stop = shared_.stop;
    try {
      return shared_.source().source->open_stream(request);
    } catch (const resnapshot_miss&) {
      misses_resnapshot_ = true;
      request.resnapshot = nullptr;
      return shared_.source().source->open_stream(request);
    }
  }

  void wake_up() {
    if (!is_waking_.exchange(true))
      post(self_, wake{});
  }

  /// Takes one step, so that messages are answered in between.
  void fetch() {
    const bool is_blocked = std::ranges::any_of(mergers_, &edge::is_backed_up);
    waits_.waits_for(is_blocked ? &meter_ : nullptr);
    if (is_paused_ || has_ended_ || is_blocked)
      return;
    auto step = poll();
    if (!step)
      return;
    // Taken now, since a later `poll` that throws may leave the state half changed.
    overlay(unsaved_, stream_->save());
    mark_ = std::move(step->mark);
    shared_.source_counters().lag = lag_of(mark_);
    change_ = std::move(step->change);
    is_paused_ = !change_.tables.empty();
    send(step->rows);
    if (is_paused_)
      post(shared_.coordinator, needs_checkpoint{});
    send_barrier_if_due();
    wake_up();
  }

  std::optional<stream_step> poll() {
    try {
      return stream_->poll();
    } catch (const failure& reason) {
      if (reason.kind() == fault::passing)
        throw;
      has_ended_ = true;
      post(shared_.coordinator, stream_ended{reason});
      send_barrier_if_due();
      return std::nullopt;
    }
  }

  void send(const batch_ref& rows) {
    const auto parts =
        rows ? split(rows, mergers_.size(),
                     [&](row_view row) { return merger_of(*rows->table_of(row), mergers_.size()); })
             : std::vector<batch_ref>(mergers_.size());
    // The mark lies past the step's schema change, so it is withheld until that is applied.
    if (!is_paused_)
      sent_mark_ = mark_;
    else
      sent_mark_.at_boundary = false;
    for (std::size_t i = 0; i < parts.size(); ++i)
      mergers_[i].push(marked_rows{parts[i], sent_mark_});
  }

  void send_barrier_if_due() {
    if (!requested_ ||
        (requested_->at_boundary && !mark_.at_boundary && !has_ended_ && !is_paused_))
      return;
    // A schema change needs a second barrier, so it is never carried by the last.
    const bool is_last = requested_->last && change_.tables.empty();
    const auto marker = std::make_shared<const barrier>(barrier{
        requested_->id, is_last, std::exchange(change_, {}), std::move(requested_->copy_again)});
    requested_.reset();
    has_sent_last_ = marker->last;
    has_ended_ = has_ended_ || marker->last;
    for (auto& merger : mergers_)
      merger.push(marker);
    post(shared_.coordinator,
         barrier_passed{.changes = {{shared_.source().id, std::exchange(unsaved_, {})}},
                        .marker = marker,
                        .source = shared_.source_index});
  }

  pipeline shared_;
  fetcher_actor self_;
  std::atomic<bool> is_waking_ = false;
  edge_meter& meter_ = shared_.counters->edge(shared_.source().id, shared_.source().id);
  wait_reporter waits_{1};
  std::vector<edge> mergers_;
  stream_mark mark_;
  stream_mark sent_mark_;
  state_delta unsaved_;
  std::optional<start_checkpoint> requested_;
  /// Waits for a barrier.
  schema_change change_;
  bool is_paused_ = true;
  bool has_ended_ = false;
  bool has_sent_last_ = false;
  bool misses_resnapshot_ = false;
  /// Last, because its threads call `wake_up` until it is destroyed.
  std::unique_ptr<change_stream> stream_;
};

} // namespace

std::chrono::seconds lag_of(const stream_mark& mark) {
  using std::chrono::seconds;
  if (mark.caught_up || mark.time == 0)
    return {};
  return std::max(seconds{}, floor<seconds>(std::chrono::system_clock::now().time_since_epoch()) -
                                 seconds{mark.time});
}

fetcher_actor spawn_binlog_fetcher(const pipeline& shared, stream_request request) {
  // Spawning copies its arguments several times, and this one has every table's definition.
  return shared.spawn<fetcher_actor, binlog_fetcher>(
      std::make_shared<stream_request>(std::move(request)));
}

} // namespace tailrace
