#pragma once

// The peers that are run through their drivers in tests/bench/peers.

#include "contest.hpp"

namespace tailrace::bench {

/// Starts a driver on the testbed's source, with `keys` added. `folder` is its to write in.
testing::child_process start_driver(const testbed& bed, const std::string& name,
                                    const std::string& task, const testing::temp_dir& folder,
                                    const testing::arguments& keys = {});

/// What a driver that has ended says of its work alone, with the peak memory of its process.
/// Throws unless it has counted `rows`, if that is set.
process_usage reported_usage(const testing::child_process& driver,
                             std::optional<std::int64_t> rows);

/// A peer whose entry first makes sure that its driver is installed.
contestant driver(const std::string& name, double goal, field among, entry enter);

/// A peer that does `task` and ends. `kept` gives the rows that it is to count, of those given.
contestant driver(const std::string& name, double goal, field among, const std::string& task,
                  const std::function<std::int64_t(std::int64_t)>& kept = std::identity{});

} // namespace tailrace::bench
