#include "actors/operator_chain.hpp"
#include "actors/pipeline.hpp"

namespace tailrace {
namespace {

/// Changes of keyed state stay in memory until a checkpoint, so this many call for one.
constexpr std::size_t max_unsaved_bytes = std::size_t{1} << 20;

class task_runner {
public:
  task_runner(const pipeline& shared, const task_actor& /*self*/) : stop_(shared.stop) {}

  void on(const side_task& task) const {
    if (!stop_.stop_requested())
      task.run();
  }

private:
  std::stop_token stop_;
};

class operator_stage {
public:
  operator_stage(pipeline shared, stage_actor self, const stage_setup& setup,
                 const topology::stage& nodes)
      : shared_(std::move(shared)), self_(std::move(self)), index_(setup.index),
        last_leads_(nodes[0]->has_leading_input),
        output_(setup.outputs, *shared_.counters, nodes.back()->id, 1),
        chain_(nodes, *shared_.store, host(), *setup.captured) {}

  ~operator_stage() { std::ranges::for_each(workers_, retire<task_actor>); }

  operator_stage(const operator_stage&) = delete;
  operator_stage& operator=(const operator_stage&) = delete;

  void on(connect_inputs wiring) {
    input_ = inlet{std::move(wiring.ports), 0, last_leads_};
    report_progress();
  }

  void on(delivery next) {
    input_.receive(std::move(next));
    advance();
  }

  void on(const credit& returned) {
    output_.acknowledge(returned);
    advance();
  }

  void on(commit_checkpoint stored) {
    // The next barrier may have overtaken it, coming from another process.
    if (stored.id != sealed_)
      return;
    chain_.release();
    sealed_.reset();
    advance();
  }

  void on(wake /*unused*/) {
    *is_waking_ = false;
    advance();
  }

private:
  chain_host host() {
    return {.emit = [this](payload content) { output_.push(std::move(content)); },
            .is_blocked = [this] { return output_.is_waiting(); },
            .start_worker = [this]() -> side_worker {
              return [worker = workers_.emplace_back(shared_.spawn<task_actor, task_runner>())](
                         std::function<void()> task) { post(worker, side_task{std::move(task)}); };
            },
            .wake = wake_,
            .stop = shared_.stop,
            .counters = shared_.counters.get()};
  }

  [[nodiscard]] bool is_full() const { return chain_.unsaved_bytes() >= max_unsaved_bytes; }

  /// Waiting for the store is safe only behind the barrier, which rows could otherwise hold up.
  [[nodiscard]] bool must_wait() const {
    return has_ended_ || output_.is_waiting() || (sealed_ && is_full());
  }

  void advance() {
    bool has_more = false;
    for (bool has_taken = true; has_taken;) {
      // Work that no row waits for can wait for a checkpoint.
      has_more = !must_wait() && (!is_full() || !chain_.is_drained()) && chain_.work();
      has_taken = take_one();
      if ((is_full() || chain_.wants_copy()) && !std::exchange(has_asked_for_checkpoint_, true))
        post(shared_.coordinator, needs_checkpoint{});
      input_.return_credits();
    }
    if (has_more)
      wake_();
    report_progress();
  }

  bool take_one() {
    if (input_.is_aligned() && chain_.is_drained()) {
      pass_barrier();
      return true;
    }
    const auto next =
        must_wait() ? std::nullopt
                    : input_.pop([this](std::size_t input) { return chain_.is_ready(input); });
    if (next)
      chain_.take(next->content, next->input);
    return next.has_value();
  }

  void pass_barrier() {
    auto [marker, state, copy_again] = chain_.pass(input_.pop_barrier());
    has_ended_ = marker->last;
    has_asked_for_checkpoint_ = false;
    sealed_ = marker->id;
    output_.push(std::move(marker));
    report_progress();
    post(shared_.coordinator, barrier_passed{.keyed = std::move(state),
                                             .is_copying = chain_.is_behind(),
                                             .copy_again = std::move(copy_again)});
  }

  void report_progress() {
    if (const bool now = chain_.is_behind(); std::exchange(is_behind_, now) != now)
      post(shared_.coordinator, stage_progress{index_, now});
  }

  pipeline shared_;
  stage_actor self_;
  std::size_t index_;
  bool last_leads_;
  std::shared_ptr<std::atomic<bool>> is_waking_ = std::make_shared<std::atomic<bool>>();
  std::function<void()> wake_ = [self = self_, is_waking = is_waking_] {
    if (!is_waking->exchange(true))
      post(self, wake{});
  };
  inlet input_;
  metered_output output_;
  std::vector<task_actor> workers_;
  /// The barrier that has passed, until its checkpoint is stored.
  std::optional<checkpoint_id> sealed_;
  bool has_asked_for_checkpoint_ = false;
  bool has_ended_ = false;
  bool is_behind_ = false;
  operator_chain chain_;
};

} // namespace

stage_actor spawn_operator_stage(const pipeline& shared, const stage_setup& setup,
                                 const topology::stage& nodes) {
  return shared.spawn<stage_actor, operator_stage>(setup, nodes);
}

} // namespace tailrace
