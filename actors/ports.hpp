#pragma once

#include "actors/barrier_aligner.hpp"
#include "actors/fan_out.hpp"
#include "actors/job_counters.hpp"
#include "actors/setups.hpp"
#include "actors/table_introductions.hpp"

namespace tailrace {

/// An edge to `receiver`, which may be in another process.
edge edge_to(const actor_of<delivery>& receiver, std::size_t input, std::size_t limit,
             edge_meter& meter);

/// A `fan_out` along the graph's edges, which shows in the job's status.
class metered_output {
public:
  /// The actor is one of `senders` of the node `from`. `counters` must outlive it.
  metered_output(const std::vector<output_port>& ports, job_counters& counters,
                 const std::string& from, std::size_t senders);

  void push(payload content, std::function<void()> on_sent = nullptr);
  void acknowledge(credit returned);
  [[nodiscard]] bool is_waiting() const { return out_.is_waiting(); }

private:
  void report();

  /// One for each consumer.
  std::vector<edge_meter*> meters_;
  fan_out out_;
  wait_reporter waits_;
};

/// The receiving end of all edges into one actor.
class inlet : public barrier_aligner {
public:
  /// `place` is the actor's among those of its node.
  explicit inlet(std::vector<input_port> ports = {}, std::size_t place = 0,
                 bool last_leads = false);

  void receive(delivery arrived);

  /// Tells the senders that the actor is done with all that has passed.
  void return_credits();

private:
  std::vector<input_port> ports_;
  std::size_t place_;
  std::vector<std::uint64_t> credited_;
  std::vector<table_keeper> tables_;
};

} // namespace tailrace
