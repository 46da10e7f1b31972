#pragma once

#include "report/results.hpp"

namespace tailrace::bench {

/// How tailrace compares with a floor or a peer.
struct ratio {
  std::string rival;
  /// How many times as fast it is.
  double times = 0;
  /// What that must be at least, or 0.
  double goal = 0;
};

/// What one of tailrace's results comes to.
struct verdict {
  listed_result of;
  std::optional<ratio> floor;
  /// The best peer comes first.
  std::vector<ratio> peers;
  /// Its time, as a multiple of that with a tenth of the rows or tables.
  std::optional<double> growth;
  /// The goals that it misses, each in a few words.
  std::vector<std::string> misses;
};

/// Compares each of tailrace's results with the others among `all`, which must outlive the answer.
std::vector<verdict> judge(const results& all);

/// Whether no goal is missed and no contestant has failed.
bool all_is_well(const results& all);

} // namespace tailrace::bench
