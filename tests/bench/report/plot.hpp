#pragma once

#include "report/results.hpp"

namespace tailrace::bench {

/// An SVG of how many times as fast as its peers tailrace is, on a logarithmic scale. It has a bar
/// for each peer where the goals hold, and for the best peer on the other workloads.
std::string plot(const results& all);

} // namespace tailrace::bench
