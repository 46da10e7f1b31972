#include "report/tables.hpp"

#include "report/verdicts.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <set>
#include <thread>

namespace tailrace::bench {
namespace {

using cells = std::vector<std::string>;

/// The first row holds the headings.
std::string markdown(std::vector<cells> rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (auto& row : rows) {
    row.resize(widths.size());
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].size());
  }
  auto& rule = *rows.emplace(rows.begin() + 1);
  for (const auto width : widths)
    rule.emplace_back(width, '-');
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text += fmt::format("| {:{}} ", row[i], widths[i]);
    text += "|\n";
  }
  return text;
}

/// Three significant digits, and no exponent.
std::string rounded(double value) {
  if (value < 100)
    return fmt::format("{:.{}f}", value, value < 10 ? 2 : 1);
  auto digits = fmt::format("{:.0f}", std::stod(fmt::format("{:.2e}", value)));
  for (auto end = digits.size(); end > 3; end -= 3)
    digits.insert(end - 3, 1, ',');
  return digits;
}

std::string main_figure(const listed_result& each) {
  const auto seconds = each.found.usage.elapsed.count();
  if (each.task.measures == figure::delay)
    return rounded(seconds * 1e3) + " ms";
  if (each.task.measures == figure::share_of_a_core)
    return rounded(seconds * 100) + "% of a core";
  return rounded(static_cast<double>(each.found.rows) / seconds) + " rows/s";
}

const cells first_headings{"Workload", "Work", "Contestant", "Result", "CPU a row", "Memory"};

cells first_cells(const listed_result& each) {
  cells row{each.load.name, each.task.name, each.who.name};
  const auto cpu = each.found.usage.cpu;
  const auto peak_bytes = each.found.usage.peak_bytes;
  if (each.found.state == result::kind::measured)
    row.insert(row.end(),
               {main_figure(each),
                cpu.count() > 0
                    ? rounded(cpu.count() * 1e6 / static_cast<double>(each.found.rows)) + " µs"
                    : "",
                peak_bytes > 0 ? fmt::format("{} MB", peak_bytes >> 20) : ""});
  row.resize(first_headings.size());
  return row;
}

cells operator+(cells left, const cells& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

cells ratio_cells(const verdict& judged) {
  cells peers;
  for (const auto& peer : judged.peers)
    peers.push_back(fmt::format("{} {}", times(peer.times), peer.rival));
  // A cell for the best, even if there is none.
  peers.resize(std::max<std::size_t>(peers.size(), 1));
  const bool is_compared =
      judged.floor || judged.growth || !judged.peers.empty() || judged.of.task.limit > 0;
  std::string goals = is_compared ? "met" : "no rival";
  if (!judged.misses.empty())
    goals = fmt::format("**missed**: {}", fmt::join(judged.misses, ", "));
  if (judged.growth)
    goals += fmt::format("; {} the time of {}", times(*judged.growth), judged.of.load.tenfold_of);
  if (const auto imbalance = judged.of.found.usage.imbalance; imbalance > 0)
    goals += fmt::format("; the busiest worker has {} the mean", times(imbalance));
  return {judged.floor ? times(judged.floor->times) : "", peers.front(),
          fmt::format("{}", fmt::join(peers.begin() + 1, peers.end(), ", ")), goals};
}

} // namespace

std::string times(double factor) {
  return rounded(factor) + "×";
}

std::string table_of_figures(const results& all) {
  std::vector<cells> rows{first_headings + cells{"Rows", "Runs"}};
  for (const auto& each : in_order(all))
    if (each.found.state == result::kind::measured)
      rows.push_back(first_cells(each) +
                     cells{std::to_string(each.found.rows), std::to_string(each.found.runs)});
  return markdown(rows);
}

std::string table_of_ratios(const results& all) {
  std::vector<cells> rows{first_headings + cells{"Floor", "Best peer", "Other peers", "Goals"}};
  for (const auto& judged : judge(all))
    rows.push_back(first_cells(judged.of) + ratio_cells(judged));
  std::set<std::string> gaps;
  for (const auto& [load, task, who, found] : in_order(all)) {
    if (found.state == result::kind::unavailable)
      gaps.insert(fmt::format("- {} is unavailable: {}\n", who.name, found.note));
    if (found.state == result::kind::failed)
      gaps.insert(
          fmt::format("- {} failed at {} on {}: {}\n", who.name, task.name, load.name, found.note));
  }
  return fmt::format("{}{}{}", markdown(rows), gaps.empty() ? "" : "\n", fmt::join(gaps, ""));
}

std::string conditions(const results& all) {
  std::string processor = "an unnamed processor";
  RE2::PartialMatch(testing::read_file("/proc/cpuinfo"), R"(model name\s*: (.*))", &processor);
  std::set<std::string> peers;
  for (const auto& each : in_order(all))
    if (each.who.on == side::peer && each.found.state == result::kind::measured)
      peers.insert(fmt::format("- `{}`: {}\n", each.who.name, each.found.note));
  return fmt::format("Measured on {} cores of {} with {} GB, shared with MySQL {}.\n\n{}",
                     std::thread::hardware_concurrency(), processor,
                     (::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)) >> 30,
                     testing::default_mysql_version(), fmt::join(peers, ""));
}

} // namespace tailrace::bench
