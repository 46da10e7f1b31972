// Measures the whole tailrace process beside floors and peers, on the same servers and data.

#include "measuring.hpp"
#include "report/plot.hpp"
#include "report/tables.hpp"
#include "report/verdicts.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <malloc.h>

#include <set>

namespace tailrace::bench {
namespace {

struct request {
  selection asked;
  bench_settings settings;
  std::optional<std::size_t> runs;
  double scale = 1;
  std::filesystem::path results_file;
  std::filesystem::path report_folder;
};

template <class Named>
void add_names(std::set<std::string>& names, const std::vector<Named>& all) {
  for (const auto& each : all)
    names.insert(each.name);
}

void declare(CLI::App& options, request& into) {
  std::set<std::string> workload_names;
  std::set<std::string> work_names;
  std::set<std::string> contestant_names;
  add_names(workload_names, workloads());
  add_names(work_names, works());
  for (const auto& task : works())
    add_names(contestant_names, task.contestants);

  options.add_flag("--peers", into.asked.peers, "Also the peers, and on all workloads");
  options.add_option("workloads", into.asked.workloads, "Only on these")
      ->check(CLI::IsMember(workload_names));
  options.add_option("--work", into.asked.works, "Only these works")
      ->delimiter(',')
      ->check(CLI::IsMember(work_names));
  options.add_option("--contestant", into.asked.contestants, "Only these contestants")
      ->delimiter(',')
      ->check(CLI::IsMember(contestant_names));
  options.add_option("--runs", into.runs, "Runs of each; if unset three, or fewer of slow ones")
      ->check(CLI::PositiveNumber);
  options.add_option("--scale", into.scale, "A factor for the size of each workload")
      ->check(CLI::PositiveNumber);
  options.add_option("--parallelism", into.settings.parallelism, "Connections of each contestant")
      ->check(CLI::PositiveNumber);
  options.add_option("--launcher", into.settings.launcher,
                     "Shell words before tailrace, as 'perf record -o /tmp/perf.$$'");
  options.add_option("--results", into.results_file,
                     "Where results are stored; if unset build/bench.tsv, or nowhere with any of "
                     "the three options above");
  options.add_option("--report", into.report_folder,
                     "Measures nothing, and writes tables and a plot of the stored results here");
}

results report(const request& given) {
  auto all = read_results(given.results_file);
  if (all.empty())
    throw std::runtime_error(
        fmt::format("{} holds no results; measure first", given.results_file.string()));
  const auto& folder = given.report_folder;
  std::filesystem::create_directories(folder);
  testing::write_file(folder / "ratios.md", table_of_ratios(all) + "\n" + conditions(all));
  testing::write_file(folder / "figures.md", table_of_figures(all));
  testing::write_file(folder / "ratios.svg", plot(all));
  return all;
}

results measure_all(const request& given) {
  results all;
  const auto record = [&](const results& found) {
    all.insert(found.begin(), found.end());
    if (!given.results_file.empty())
      store_results(given.results_file, all);
  };
  std::optional<servers> machines;
  for (const auto& load : workloads()) {
    const auto heats = heats_on(load, given.asked);
    if (heats.empty())
      continue;
    fmt::print(stderr, "{}: loading\n", load.name);
    try {
      testbed bed{machines ? *machines : machines.emplace(), load.scaled(given.scale),
                  given.settings};
      measure(bed, heats, given.runs, record);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}: {}\n", load.name, error.what());
      // Those who have a result keep it.
      for (const auto& [task, entrants] : heats)
        for (const auto* who : entrants)
          record({{{load.name, task.name, who->name}, failure(error)}});
      machines.reset();
    }
  }
  if (all.empty())
    throw std::runtime_error("no workload has such a work and contestant; name one");
  fmt::print("\n{}\n", table_of_figures(all));
  return all;
}

int run(int argc, char** argv) {
  request given;
  CLI::App options(
      "Measures tailrace beside its floors and peers. Exits with 1 if a goal is missed "
      "or a contestant fails.",
      "./dev bench");
  declare(options, given);
  CLI11_PARSE(options, argc, argv);
  const bool is_trial =
      given.scale != 1 || given.settings.parallelism || !given.settings.launcher.empty();
  if (given.results_file.empty() && !is_trial)
    given.results_file = testing::build_dir() / "bench.tsv";

  const auto all = given.report_folder.empty() ? measure_all(given) : report(given);
  fmt::print("{}", table_of_ratios(all));
  return all_is_well(all) ? 0 : 1;
}

} // namespace
} // namespace tailrace::bench

int main(int argc, char** argv) {
  // Memory that this process keeps counts towards each contestant's peak. Left to itself, the
  // allocator raises this limit, and then keeps what its threads have freed.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  try {
    return tailrace::bench::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 2;
  }
}
