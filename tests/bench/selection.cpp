#include "selection.hpp"

#include <algorithm>

namespace tailrace::bench {
namespace {

bool names(const std::vector<std::string>& list, const std::string& name) {
  return std::ranges::find(list, name) != list.end();
}

bool is_asked_for(const work& task, const workload& load, const selection& asked) {
  const bool is_named = names(asked.workloads, load.name);
  if (!is_named && !(asked.workloads.empty() && (asked.peers || load.has_goals)))
    return false;
  if (!asked.works.empty())
    return names(asked.works, task.name) && (is_named || names(load.works, task.name));
  // Otherwise a work is left out if it has nothing of the kind asked for to compare with.
  const auto rivals = asked.peers ? side::peer : side::floor;
  return names(load.works, task.name) &&
         ((is_named && load.works.size() == 1) || task.limit > 0 ||
          std::ranges::count(task.contestants, rivals, &contestant::on) > 0);
}

bool takes_part(const contestant& who, const workload& load, const selection& asked) {
  if (!asked.contestants.empty())
    return names(asked.contestants, who.name);
  return who.among <= load.entrants && (asked.peers || who.on != side::peer);
}

} // namespace

std::vector<heat> heats_on(const workload& load, const selection& asked) {
  std::vector<heat> heats;
  for (const auto& task : works()) {
    heat next{task};
    for (const auto& who : task.contestants)
      if (takes_part(who, load, asked))
        next.entrants.push_back(&who);
    if (is_asked_for(task, load, asked) && !next.entrants.empty())
      heats.push_back(next);
  }
  return heats;
}

} // namespace tailrace::bench
