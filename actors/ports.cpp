#include "actors/ports.hpp"

#include "actors/spawn.hpp"

namespace tailrace {
namespace {

std::vector<std::size_t> inputs_of(const std::vector<input_port>& ports) {
  std::vector<std::size_t> inputs;
  inputs.reserve(ports.size());
  for (const auto& port : ports)
    inputs.push_back(port.input);
  return inputs;
}

} // namespace

edge edge_to(const actor_of<delivery>& receiver, std::size_t input, std::size_t limit,
             edge_meter& meter) {
  meter.limit += limit;
  return {input, limit,
          [receiver, introduces = receiver.node() != receiver.home_system().node(),
           tables = table_introducer{}](delivery next) mutable {
            if (introduces)
              tables.introduce(next);
            post(receiver, std::move(next));
          },
          &meter.bytes};
}

metered_output::metered_output(const std::vector<output_port>& ports, job_counters& counters,
                               const std::string& from, std::size_t senders)
    : out_(std::vector<std::vector<edge>>{}), waits_(senders) {
  std::vector<std::vector<edge>> consumers;
  for (const auto& port : ports) {
    auto& meter = *meters_.emplace_back(&counters.edge(from, port.node));
    auto& edges = consumers.emplace_back();
    for (const auto& receiver : port.receivers)
      edges.push_back(edge_to(receiver, port.edge, port.limit, meter));
  }
  out_ = fan_out{std::move(consumers)};
}

void metered_output::push(payload content, std::function<void()> on_sent) {
  out_.push(std::move(content), std::move(on_sent));
  report();
}

void metered_output::acknowledge(credit returned) {
  out_.acknowledge(returned);
  report();
}

void metered_output::report() {
  waits_.waits_for(out_.is_waiting() ? meters_[out_.served()] : nullptr);
}

inlet::inlet(std::vector<input_port> ports, std::size_t place, bool last_leads)
    : barrier_aligner(inputs_of(ports), last_leads), ports_(std::move(ports)), place_(place),
      credited_(ports_.size()), tables_(ports_.size()) {}

void inlet::receive(delivery arrived) {
  tables_.at(arrived.input).keep(arrived);
  push(std::move(arrived));
}

void inlet::return_credits() {
  for (std::size_t i = 0; i < ports_.size(); ++i)
    if (std::exchange(credited_[i], passed(i)) != passed(i))
      post(ports_[i].sender, credit{ports_[i].first_output + place_, passed(i)});
}

} // namespace tailrace
