#pragma once

#include "testbed.hpp"

namespace tailrace::bench {

/// Makes the workload's changes at 500 transactions a second, and returns once the target has them
/// all. Four in five are sysbench's; the fifth inserts a probe, which is looked for in the target.
/// The result is the 99th percentile of the time from sending a probe to seeing it. The first half
/// of them are left out, which lets a JVM warm up.
std::chrono::duration<double> p99_under_load(testbed& bed);

} // namespace tailrace::bench
