#pragma once

#include "report/results.hpp"
#include "selection.hpp"

namespace tailrace::bench {

/// Writes the testbed's history, and runs the heats on it. Contestants take turns, so that a
/// machine whose speed drifts favours none, and one that fails is left out from then on. Unless
/// `runs` is set, each has three, but begins none after half a minute of them. `record` is given
/// the results of each heat.
void measure(testbed& bed, const std::vector<heat>& heats, std::optional<std::size_t> runs,
             const std::function<void(const results&)>& record);

/// The result of a contestant that `error` has stopped.
result failure(const std::exception& error);

} // namespace tailrace::bench
