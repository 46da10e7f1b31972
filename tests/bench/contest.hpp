#pragma once

#include "testbed.hpp"

namespace tailrace::bench {

struct measurement : process_usage {
  measurement(const process_usage& used = {}) : process_usage(used) {}

  /// Of a cluster: the CPU time of its busiest worker, as a multiple of their mean.
  double imbalance = 0;
};

/// One run of a contestant. Throws unless every row has arrived.
using trial = std::function<measurement()>;

/// Prepares a contestant's runs. It is called before the workload's history is written.
using entry = std::function<trial(testbed&)>;

/// The entry of a contestant that needs no preparation.
inline entry each_run(std::function<measurement(testbed&)> run) {
  return [run = std::move(run)](testbed& bed) { return [run, &bed] { return run(bed); }; };
}

/// Thrown by the entry of a peer that could not be installed.
class unavailable : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

/// No peer checks a certificate, yet some would parse the system's authorities as they connect.
inline const testing::environment peer_environment{{"SSL_CERT_FILE", "/dev/null"}};

enum class side { tailrace, floor, peer };

struct contestant {
  std::string name;
  entry enter;
  field among = field::floors;
  side on = side::tailrace;
  /// Of a floor or a peer: how many times as fast tailrace must be, or 0.
  double goal = 0;
  /// Of a peer.
  std::function<std::string(testbed&)> version;
};

inline contestant floor_of(double goal, entry enter) {
  return {.name = "floor", .enter = std::move(enter), .on = side::floor, .goal = goal};
}

/// What the `elapsed` of a work's trials stands for.
enum class figure {
  /// The time for all rows.
  rate,
  /// The same, but rivals are compared by their CPU time.
  cpu,
  /// A time of waiting.
  delay,
  /// The CPU time that is taken in a second.
  share_of_a_core
};

/// One job, and all who can do it.
struct work {
  std::string name;
  std::vector<contestant> contestants;
  figure measures = figure::rate;
  /// If not 0, the most seconds that tailrace's figure may be.
  double limit = 0;
};

const std::vector<work>& works();

} // namespace tailrace::bench
