#include "actors/copy_queue.hpp"

#include "actors/chunk_depot.hpp"

#include <algorithm>
#include <utility>

namespace tailrace {

void copy_queue::assign(const table_ref& table, copy_round round,
                        const std::vector<key_range>& ranges) {
  auto& work = tables_[table->id];
  rows_left_ -= work.rows_left;
  work = {table, round, {ranges.begin(), ranges.end()}};
  for (auto* ids : {&waiting_, &unmeasured_}) {
    if (ranges.empty())
      ids->erase(table->id);
    else
      ids->insert(table->id);
  }
}

bool copy_queue::is_current(const chunk& task) const {
  const auto found = tables_.find(task.table->id);
  return task.keys.empty() && found != tables_.end() && found->second.round == task.round;
}

copy_queue::table_work* copy_queue::work_for(const chunk& task) {
  return is_current(task) ? &tables_.at(task.table->id) : nullptr;
}

copy_queue::remainder copy_queue::left_of(table_id table) const {
  const auto& work = tables_.at(table);
  const auto chunks = work.rows_left / std::max<std::size_t>(work.chunk_rows, 1);
  return {work.rows_left, std::max<std::uint64_t>(chunks, work.ranges.size()),
          !work.ranges.empty()};
}

void copy_queue::put_back(const chunk& task, key_range rest, bool overflowed) {
  auto* work = work_for(task);
  if (work == nullptr)
    return;
  // First, so that the copied ranges around it soon coalesce.
  work->ranges.push_front(std::move(rest));
  waiting_.insert(task.table->id);
  if (overflowed)
    work->chunk_rows = std::max<std::size_t>(task.limit.rows / 4, 1);
}

void copy_queue::observe(const chunk& task, std::size_t rows, std::size_t bytes) {
  auto* work = work_for(task);
  if (work == nullptr || rows == 0)
    return;
  work->chunk_rows = std::min(rows_that_fit(*task.table, {rows, bytes}), 2 * task.limit.rows);
  const auto counted = std::min<std::uint64_t>(rows, work->rows_left);
  work->rows_left -= counted;
  rows_left_ -= counted;
}

std::optional<chunk> copy_queue::next() const {
  if (waiting_.empty())
    return std::nullopt;
  const auto& work = tables_.at(*waiting_.begin());
  return chunk{.table = work.table, .round = work.round};
}

chunk copy_queue::take(snapshot_session& session) {
  auto& work = tables_.at(waiting_.extract(waiting_.begin()).value());
  auto& first = work.ranges.front();
  chunk task{.table = work.table,
             .round = work.round,
             .range = first,
             .limit = {work.chunk_rows, bytes_for(*work.table)}};
  // A run's first rows show sooner if they need not wait for a whole chunk to be written.
  constexpr std::size_t opening_rows = 256;
  const bool opens = !std::exchange(has_cut_, true) && work.rows_left > work.chunk_rows;
  const auto rows = opens ? std::min(opening_rows, work.chunk_rows) : work.chunk_rows;
  if (const auto point = std::exchange(work.seems_small, false)
                             ? std::nullopt
                             : session.split_point(work.table, first, rows))
    task.range.through = first.after = point;
  else
    work.ranges.pop_front();
  if (!work.ranges.empty())
    waiting_.insert(work.table->id);
  return task;
}

bool copy_queue::lacks_next_estimate() const {
  return !waiting_.empty() && unmeasured_.contains(*waiting_.begin());
}

std::vector<table_ref> copy_queue::estimate_some(snapshot_session& session) {
  // Most of what a question costs the server is the same for one table as for many.
  constexpr std::size_t tables_at_once = 64;
  std::vector<table_ref> tables;
  while (!unmeasured_.empty() && tables.size() < tables_at_once)
    tables.push_back(tables_.at(unmeasured_.extract(unmeasured_.begin()).value()).table);
  const auto sizes = session.estimate(tables);
  for (std::size_t i = 0; i < tables.size(); ++i) {
    // The server's figures may be stale, so chunks grow beyond this only by what was read.
    constexpr std::size_t first_rows = 8192;
    auto& work = tables_.at(tables[i]->id);
    work.chunk_rows = std::min({limit_.rows, first_rows, rows_that_fit(*work.table, sizes[i])});
    work.seems_small = sizes[i].rows <= work.chunk_rows / 2;
    work.rows_left = sizes[i].rows;
    rows_left_ += work.rows_left;
  }
  return tables;
}

std::size_t copy_queue::bytes_for(const table_schema& table) const {
  return may_park(table) ? parked_bytes_ : limit_.bytes;
}

/// Aims well below the limit, since a read that meets it must hang up.
std::size_t copy_queue::rows_that_fit(const table_schema& table, table_size sample) const {
  if (sample.rows == 0)
    return limit_.rows;
  const auto row_bytes = sample.bytes / sample.rows + 1;
  // A power of two changes seldom, which lets the source plan chunks without asking the server.
  const auto fitting = bytes_for(table) / 4 * 3 / row_bytes;
  return fitting >= limit_.rows ? limit_.rows : std::max<std::size_t>(std::bit_floor(fitting), 1);
}

} // namespace tailrace
