#include "probes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace tailrace::bench {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr auto probe_interval = 10ms;
constexpr int sysbench_rate = 400;
constexpr std::int64_t transactions_per_probe = sysbench_rate * probe_interval / 1s;

class prober {
public:
  explicit prober(testbed& bed)
      : source_(bed.source().connect("bench")), target_(bed.target().connect("bench")),
        first_id_(source_.number("SELECT MAX(id) + 1 FROM sbtest1")) {}

  /// The delay of each, in the order of sending.
  std::vector<clock::duration> measure(std::int64_t count) {
    for (auto due = clock::now(); sent() < count; due += probe_interval) {
      look_until(due);
      std::this_thread::sleep_until(due);
      send();
    }
    look_until(clock::time_point::max());
    return delays_;
  }

private:
  [[nodiscard]] std::int64_t sent() const { return std::ssize(delays_); }

  void send() {
    const auto id = first_id_ + sent();
    delays_.emplace_back();
    unseen_[id] = clock::now();
    source_.execute(fmt::format("INSERT INTO sbtest1 VALUES ({}, 0, 'probe', '')", id));
  }

  /// Looks at least once, and ends early once all are seen.
  void look_until(clock::time_point end) {
    while (!unseen_.empty()) {
      const auto [oldest, sent_at] = *unseen_.begin();
      const auto ids = target_.column(fmt::format("SELECT id FROM sbtest1 WHERE id >= {}", oldest));
      const auto now = clock::now();
      for (const auto& id : ids)
        if (const auto probe = unseen_.extract(std::stoll(id)))
          delays_.at(probe.key() - first_id_) = now - probe.mapped();
      if (now - sent_at > testing::patience)
        throw std::runtime_error("a row has not reached the target");
      if (now >= end)
        return;
      // Looking takes from the contestant's cores, so a long wait is measured more coarsely.
      std::this_thread::sleep_until(
          std::min(end, now + std::max<clock::duration>(200us, (now - sent_at) / 50)));
    }
  }

  testing::mysql_client source_;
  testing::mysql_client target_;
  std::int64_t first_id_;
  std::map<std::int64_t, clock::time_point> unseen_;
  std::vector<clock::duration> delays_;
};

} // namespace

std::chrono::duration<double> p99_under_load(testbed& bed) {
  const auto count = bed.load.changes / (4 * transactions_per_probe + 1);
  // The load begins once the contestant is seen to work.
  prober{bed}.measure(1);
  auto sysbench = bed.start_sysbench(count * transactions_per_probe, sysbench_rate);
  auto delays = prober{bed}.measure(count);
  finish(sysbench);
  testing::wait_until("the target to equal the source", [&] { return bed.target_equals_source(); });
  delays.erase(delays.begin(), delays.begin() + count / 2);
  std::ranges::sort(delays);
  return delays.at((delays.size() - 1) * 99 / 100);
}

} // namespace tailrace::bench
