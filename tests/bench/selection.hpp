#pragma once

#include "contest.hpp"

namespace tailrace::bench {

/// What the command line asks for. An empty list of names leaves the choice to the workloads.
struct selection {
  std::vector<std::string> workloads;
  std::vector<std::string> works;
  std::vector<std::string> contestants;
  bool peers = false;
};

/// A work, and those who are to do it.
struct heat {
  const work& task;
  std::vector<const contestant*> entrants;
};

/// What is to be measured on `load`; nothing if it is not asked for.
std::vector<heat> heats_on(const workload& load, const selection& asked);

} // namespace tailrace::bench
