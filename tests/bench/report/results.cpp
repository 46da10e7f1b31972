#include "report/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace tailrace::bench {
namespace {

constexpr std::array<std::string_view, 3> state_names{"measured", "unavailable", "failed"};

} // namespace

results read_results(const std::filesystem::path& file) {
  results all;
  std::ifstream lines{file};
  std::string line;
  for (std::getline(lines, line); std::getline(lines, line);) {
    std::istringstream fields{line};
    result_key key;
    result found;
    std::string state;
    double seconds = 0;
    double cpu = 0;
    fields >> key.workload >> key.work >> key.contestant >> state >> found.runs >> found.rows >>
        seconds >> cpu >> found.usage.peak_bytes >> found.usage.imbalance;
    const auto* const named = std::ranges::find(state_names, state);
    if (!fields || named == state_names.end())
      throw std::runtime_error(
          fmt::format("{} has a line that is no result; remove it: {}", file.string(), line));
    std::getline(fields >> std::ws, found.note);
    found.state = static_cast<result::kind>(named - state_names.begin());
    found.usage.elapsed = std::chrono::duration<double>{seconds};
    found.usage.cpu = std::chrono::duration<double>{cpu};
    all[key] = found;
  }
  return all;
}

void store_results(const std::filesystem::path& file, results added) {
  added.merge(read_results(file));
  std::string text =
      "workload\twork\tcontestant\tstate\truns\trows\tseconds\tcpu\tpeak\timbalance\tnote\n";
  for (const auto& [key, found] : added)
    text +=
        fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{:.6g}\t{:.6g}\t{}\t{:.6g}\t{}\n", key.workload,
                    key.work, key.contestant, state_names.at(static_cast<std::size_t>(found.state)),
                    found.runs, found.rows, found.usage.elapsed.count(), found.usage.cpu.count(),
                    found.usage.peak_bytes, found.usage.imbalance, found.note);
  const auto draft = file.string() + ".new";
  testing::write_file(draft, text);
  std::filesystem::rename(draft, file);
}

std::vector<listed_result> in_order(const results& all) {
  std::vector<listed_result> listed;
  for (const auto& load : workloads())
    for (const auto& task : works())
      for (const auto& who : task.contestants)
        if (const auto found = all.find({load.name, task.name, who.name}); found != all.end())
          listed.push_back({load, task, who, found->second});
  return listed;
}

} // namespace tailrace::bench
