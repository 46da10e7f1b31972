#include "report/verdicts.hpp"

#include "support/job_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tailrace::bench {
namespace {

/// Ten times the size may take eleven times as long, and the same memory but for as much noise.
constexpr double leeway = 1.1;
constexpr double most_imbalance = 1.25;
constexpr std::size_t times_less_memory_than_debezium = 5;

const result* measured(const results& all, const result_key& key) {
  const auto found = all.find(key);
  return found != all.end() && found->second.state == result::kind::measured ? &found->second
                                                                             : nullptr;
}

double goal_against(const contestant& rival, const workload& load) {
  if (rival.on == side::peer)
    return load.has_goals ? rival.goal : std::min(rival.goal, 1.0);
  if (!load.has_goals)
    return 0;
  return load.floor_goal > 0 ? load.floor_goal : rival.goal;
}

void compare_with_rivals(verdict& made, const results& all) {
  const auto& [load, task, who, ours] = made.of;
  const auto cost = task.measures == figure::cpu ? &process_usage::cpu : &process_usage::elapsed;
  for (const auto& rival : task.contestants) {
    const auto* theirs = measured(all, {load.name, task.name, rival.name});
    if (rival.on == side::tailrace || theirs == nullptr || theirs->rows != ours.rows)
      continue;
    const ratio found{rival.name, theirs->usage.*cost / ours.usage.*cost,
                      goal_against(rival, load)};
    if (rival.on == side::floor)
      made.floor = found;
    else
      made.peers.push_back(found);
    if (found.times < found.goal)
      made.misses.push_back(fmt::format("{:g}× {}", found.goal, rival.name));
    if (rival.name == "debezium" &&
        ours.usage.peak_bytes * times_less_memory_than_debezium > theirs->usage.peak_bytes)
      made.misses.emplace_back("a fifth of Debezium's memory");
  }
  std::ranges::sort(made.peers, {}, &ratio::times);
}

void compare_with_a_tenth(verdict& made, const results& all) {
  const auto& [load, task, who, large] = made.of;
  const auto* small = measured(all, {load.tenfold_of, task.name, who.name});
  if (small == nullptr || small->rows * 10 != large.rows)
    return;
  made.growth = large.usage.elapsed / small->usage.elapsed;
  if (*made.growth > 10 * leeway)
    made.misses.emplace_back("linear time");
  if (load.tables == 1 && static_cast<double>(large.usage.peak_bytes) >
                              leeway * static_cast<double>(small->usage.peak_bytes))
    made.misses.emplace_back("flat memory");
}

verdict judge(const listed_result& ours, const results& all) {
  verdict made{.of = ours};
  if (ours.found.state != result::kind::measured) {
    made.misses.emplace_back("it failed");
    return made;
  }
  compare_with_rivals(made, all);
  compare_with_a_tenth(made, all);
  if (ours.task.limit > 0 && ours.found.usage.elapsed.count() > ours.task.limit)
    made.misses.emplace_back("its limit");
  if (ours.found.usage.imbalance > most_imbalance)
    made.misses.emplace_back("balance");
  if (ours.found.usage.peak_bytes > testing::memory_goal)
    made.misses.push_back(fmt::format("{} MB", testing::memory_goal >> 20));
  return made;
}

} // namespace

std::vector<verdict> judge(const results& all) {
  std::vector<verdict> verdicts;
  for (const auto& each : in_order(all))
    if (each.who.on == side::tailrace)
      verdicts.push_back(judge(each, all));
  return verdicts;
}

bool all_is_well(const results& all) {
  return std::ranges::all_of(judge(all), [](const verdict& each) { return each.misses.empty(); }) &&
         std::ranges::none_of(in_order(all), [](const listed_result& each) {
           return each.found.state == result::kind::failed;
         });
}

} // namespace tailrace::bench
