#include "actors/verify/range_pass.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ctime>
#include <numeric>
#include <utility>

namespace tailrace::verify {
namespace {

constexpr std::size_t remembered_costs = 15;
/// Both ways are tried so often at first. The dearer one is then tried once in so many ranges, or
/// in so many if it is far dearer.
constexpr std::size_t first_trials = 3;
constexpr std::size_t trial_interval = 16;
constexpr std::size_t rare_trial_interval = 128;
constexpr double far_dearer = 1.4;
/// A range that is hashed is so many of the parts that are read at once.
constexpr std::size_t parts_of_range = 3;

/// The time that has passed, and again the part of it that this thread has worked for: it does that
/// beside the server, but perhaps on its cores.
std::chrono::duration<double> cost_clock() {
  timespec worked{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &worked);
  return std::chrono::steady_clock::now().time_since_epoch() + std::chrono::seconds{worked.tv_sec} +
         std::chrono::nanoseconds{worked.tv_nsec};
}

std::size_t rows_per_part(const table_schema& table, table_size size) {
  const row_header shape{.columns = static_cast<std::uint16_t>(table.columns.size())};
  const auto row_bytes = shape.fixed_size() + size.bytes / std::max<std::uint64_t>(size.rows, 1);
  return std::clamp<std::size_t>(piece_limit.bytes * 3 / 4 / row_bytes, 1, piece_limit.rows / 2);
}

} // namespace

std::optional<key_range> range_pass::next_range(snapshot_session& source) {
  if (!rest_)
    return std::nullopt;
  const auto& table = plan_.rows.feeds.front().input;
  auto range = *std::exchange(rest_, std::nullopt);
  if (part_rows_ == 0)
    part_rows_ = rows_per_part(*table, source.estimate({&table, 1}).front());
  range.through =
      source.split_point(table, range, part_rows_ * (plan_.digested.empty() ? 1 : parts_of_range));
  if (range.through)
    rest_ = {.after = range.through};
  return range;
}

digest_way range_pass::choose_way() {
  const std::scoped_lock lock{mutex_};
  const auto median = [](std::vector<seconds> costs) {
    std::ranges::sort(costs);
    return costs.empty() ? seconds::max() : costs[costs.size() / 2];
  };
  const auto turn = choices_++;
  const auto ratio = median(costs_[0]) / median(costs_[1]);
  const auto interval =
      std::max(ratio, 1 / ratio) > far_dearer ? rare_trial_interval : trial_interval;
  const bool streams =
      turn < 2 * first_trials ? turn % 2 == 1 : (ratio > 1) != (turn % interval == 0);
  return streams ? digest_way::streamed : digest_way::on_server;
}

void range_pass::note_cost(digest_way way, seconds for_each_row) {
  spdlog::debug("{}: {:.0f} ns a row {}", to_string(plan_.name()), for_each_row.count() * 1e9,
                way == digest_way::streamed ? "streamed" : "on the servers");
  const std::scoped_lock lock{mutex_};
  auto& costs = costs_.at(static_cast<std::size_t>(way));
  if (costs.size() == remembered_costs)
    costs.erase(costs.begin());
  costs.push_back(for_each_row);
}

row_counts range_pass::compare(const key_range& range, ends& servers, const suspect_taker& take) {
  if (plan_.digested.empty())
    return compare_rows(range, servers, take);
  const auto& way = plan_.rows.feeds.front();
  std::vector<std::uint16_t> all(plan_.digested.size());
  std::iota(all.begin(), all.end(), 0);
  const auto how = choose_way();
  const auto start = cost_clock();
  const auto expected = servers.source(way.source).digest(*way.input, plan_.digested, range, how);
  const bool is_equal =
      expected &&
      expected == servers.target(plan_.rows.sink).digest(*plan_.stored, all, range, how);
  const auto counts = is_equal ? row_counts{expected->rows} : compare_rows(range, servers, take);
  // A way that raises false alarms pays for them.
  if (counts.expected > 0)
    note_cost(how, (cost_clock() - start) / counts.expected);
  return counts;
}

row_counts range_pass::compare_rows(const key_range& range, ends& servers,
                                    const suspect_taker& take) {
  const auto& way = plan_.rows.feeds.front();
  row_marker marker{plan_, servers};
  row_tally tally{marker};
  row_counts counts;
  // A read that ends for its bytes costs a connection, and one that ends for its rows does not.
  const chunk_limit limit{part_rows_ + part_rows_ / 8, piece_limit.bytes};
  std::optional<row_key> former_cut;
  for (auto part = range;;) {
    // Whichever side meets its limit first ends the part.
    const auto found = servers.target_snapshot(plan_.rows.sink)
                           .read({.table = plan_.stored, .range = part, .limit = limit});
    if (found.cut_at)
      part.through = found.cut_at;
    const auto given = servers.source_snapshot(way.source)
                           .read({.table = way.input, .range = part, .limit = limit});
    // A collation may take the two sides' last keys for one, and then neither gives way.
    const bool is_repeated =
        found.cut_at && std::exchange(former_cut, found.cut_at) == found.cut_at;
    if (given.cut_at && given.cut_at != part.through && !is_repeated) {
      part.through = given.cut_at;
      continue;
    }
    if (found.rows)
      tally.add(side::found, *found.rows);
    job_.run(way, given.rows, [&](const batch_ref& rows) { tally.add(side::expected, *rows); });
    counts += tally.finish(take);
    if (part.through == range.through)
      return counts;
    part = {part.through, range.through};
  }
}

} // namespace tailrace::verify
