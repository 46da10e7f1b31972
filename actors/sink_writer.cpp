#include "actors/outbox.hpp"
#include "actors/pipeline.hpp"

namespace tailrace {
namespace {

class sink_writer {
public:
  sink_writer(pipeline shared, writer_actor self, const writer_setup& setup)
      : shared_(std::move(shared)), self_(std::move(self)), setup_(setup),
        node_(shared_.graph->sinks[setup.sink]),
        uses_outbox_(node_.sink->describe().keeps_tables &&
                     !node_.sink->describe().is_transactional),
        session_(node_.sink->open(setup.index, setup.count, shared_.stop)),
        outbox_(*shared_.store, node_.id, setup.index, setup.restored, *session_) {}

  void on(connect_inputs wiring) { input_ = inlet{std::move(wiring.ports), setup_.index}; }

  void on(const recover_sink& order) {
    auto instance = session_->instance();
    session_->recover(setup_.restored, order.state);
    count_written(outbox_.recover());
    post(shared_.coordinator, sink_recovered{setup_.sink, std::move(instance)});
  }

  void on(const follow_sink& order) {
    session_->follow(order.state);
    post(shared_.coordinator, writer_done{setup_.sink});
  }

  void on(const plan_change& order) {
    auto [intent, state] = session_->plan(order.change);
    post(shared_.coordinator, writer_done{setup_.sink, std::move(intent), std::move(state)});
  }

  void on(const apply_intent& order) {
    post(shared_.coordinator,
         writer_done{.sink = setup_.sink, .copy_again = session_->apply(order.intent)});
  }

  void on(const commit_checkpoint& order) {
    session_->commit(order.id);
    is_sealed_ = false;
    // The next barrier can be on its way while the rows are written, unless something waits for
    // them.
    if (!is_paused_)
      post(shared_.coordinator, writer_done{setup_.sink});
    const auto delivered = outbox_.deliver();
    count_written(delivered);
    if (is_paused_) {
      // Rows must not come again once their table is altered, even after a loss of power.
      if (delivered > 0)
        shared_.store->sync();
      post(shared_.coordinator, writer_done{setup_.sink});
    }
    take_all();
  }

  void on(resume_stream /*unused*/) {
    is_paused_ = false;
    take_all();
  }

  void on(delivery next) {
    input_.receive(std::move(next));
    take_all();
  }

  void on(wake /*unused*/) {
    is_waking_ = false;
    flush();
  }

private:
  void take_all() {
    while (!is_paused_ && !is_sealed_) {
      if (auto next = input_.pop())
        write(std::move(next->content));
      else if (input_.is_aligned())
        pass_barrier();
      else
        break;
    }
    // This comes up behind the deliveries that have arrived: when the input has run dry.
    if (!std::exchange(is_waking_, true))
      post(self_, wake{});
  }

  copied_range claim(const parked_range& ticket) {
    auto chunk = shared_.depots->at(ticket.rows.source).claim(ticket);
    shared_.counters->note_read(ticket.rows.source, chunk.rows, true);
    return chunk;
  }

  void write(payload content) {
    if (const auto* ticket = std::get_if<parked_range>(&content))
      content = claim(*ticket);
    auto rows = rows_of(content);
    if (const auto* chunk = std::get_if<copied_range>(&content)) {
      session_->write_range(*chunk);
    } else {
      const bool was_filled = outbox_.is_filled();
      rows = uses_outbox_ ? outbox_.hold(rows) : rows;
      if (!was_filled && outbox_.is_filled())
        post(shared_.coordinator, needs_checkpoint{});
      if (rows)
        session_->write(rows);
    }
    unflushed_ += rows ? rows->changes : 0;
  }

  void count_written(std::uint64_t rows) {
    shared_.counters->rows_written += rows;
    rows_out_ += rows;
  }

  void flush() {
    session_->flush();
    count_written(std::exchange(unflushed_, 0));
    input_.return_credits();
  }

  void pass_barrier() {
    auto merged = merge_barriers(input_.pop_barrier());
    flush();
    is_paused_ = merged.last || !merged.change.tables.empty();
    is_sealed_ = outbox_.is_filled();
    auto changes = outbox_.seal(merged.id);
    changes[node_.id] = session_->prepare(merged.id);
    post(shared_.coordinator, barrier_passed{.changes = std::move(changes),
                                             .marker = std::make_shared<barrier>(std::move(merged)),
                                             .sink = setup_.sink});
  }

  pipeline shared_;
  writer_actor self_;
  writer_setup setup_;
  const sink_node& node_;
  job_counters::count& rows_out_ = shared_.counters->rows_of(node_.id);
  bool uses_outbox_;
  std::unique_ptr<sink_session> session_;
  outbox outbox_;
  inlet input_;
  std::uint64_t unflushed_ = 0;
  bool is_waking_ = false;
  /// From the start, and from a schema change or the last barrier, until it is told to go on.
  bool is_paused_ = true;
  /// The outbox waits for its checkpoint. Taking no more meanwhile keeps checkpoints small.
  bool is_sealed_ = false;
};

} // namespace

writer_actor spawn_sink_writer(const pipeline& shared, const writer_setup& setup) {
  return shared.spawn<writer_actor, sink_writer>(setup);
}

} // namespace tailrace
