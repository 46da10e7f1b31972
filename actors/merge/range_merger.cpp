#include "actors/merge/range_merger.hpp"

#include <utility>

namespace tailrace {
namespace {

/// For a row that a lost run may have delivered. The copy overwrites it, unless by then it is gone,
/// or has changed so that a filter downstream leaves it out.
verdict if_perhaps_delivered(row_view change, bool needs_full_rows) {
  const auto header = change.header();
  if (header.kind == change_kind::remove || header.kind == change_kind::purge)
    return verdict::purge;
  if (needs_full_rows)
    return change.is_present() ? verdict::drop : verdict::purge;
  const bool is_new = header.kind == change_kind::insert && header.part != update_part::in_place;
  return is_new ? verdict::drop : verdict::pass;
}

} // namespace

void range_merger::begin(copy_round round) {
  port_.request_ranges(table_, round, ledger_.waiting());
}

std::vector<verdict> range_merger::judge(std::span<const row_view> changes,
                                         const stream_mark& /*from*/) {
  std::vector<chunk_window*> windows(ledger_.bounds().size() + 1);
  for (auto& [id, open] : chunks_)
    windows[ledger_.segment_after(open.range.after)] = &open.window;

  std::vector<row_key> keys;
  keys.reserve(changes.size());
  for (const auto row : changes)
    keys.push_back(key_of(*table_, row));
  const auto segments = port_.place(*table_, keys, ledger_.bounds());

  std::vector<verdict> verdicts(changes.size(), verdict::pass);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (auto* window = windows[segments[i]])
      window->note(std::move(keys[i]), changes[i]);
    // A table that is copied again stays live throughout.
    if (ledger_.is_copied(segments[i]) || ledger_.replaces)
      continue;
    verdicts[i] =
        ledger_.may_understate ? if_perhaps_delivered(changes[i], needs_full_rows_) : verdict::drop;
  }
  return verdicts;
}

void range_merger::open(const chunk& task) {
  ledger_.isolate(task.range);
  chunks_.emplace(task.id, open_chunk{task.range, chunk_window{task.limit.bytes}});
}

std::vector<chunk_id> range_merger::advance(const stream_mark& now) {
  std::vector<chunk_id> released;
  for (auto entry = chunks_.begin();
       now.at_boundary && entry != chunks_.end() && !port_.is_blocked();) {
    auto& [id, open] = *entry;
    if (open.read && open.read->settled <= now.offset) {
      emit(id, open, *open.read);
      released.push_back(id);
      entry = chunks_.erase(entry);
    } else {
      ++entry;
    }
  }
  return released;
}

void range_merger::emit(chunk_id id, open_chunk& ripe, const held_chunk& read) {
  const auto& planned = ripe.range;
  const auto& content = read.content;
  auto& window = ripe.window;
  auto range = planned;
  if (window.has_overflowed()) {
    port_.release(id, range, true);
    return;
  }
  std::optional<key_range> rest;
  if (content.cut_at && content.cut_at != range.through) {
    const auto keys = window.keys();
    const auto beyond = port_.place(*table_, keys, {&*content.cut_at, 1});
    for (std::size_t i = 0; i < keys.size(); ++i)
      if (beyond[i] > 0)
        window.forget(keys[i]);
    rest = {content.cut_at, std::exchange(range.through, content.cut_at)};
  }
  auto changed = window.keys();
  auto rows = lay_over(table_, content.rows, changed, window.rows(table_));
  if (port_.is_outdated(id, rows)) {
    port_.release(id, planned, true);
    return;
  }
  const bool is_first = ledger_.is_untouched();
  ledger_.record(range);
  copied_range whole{.table = table_,
                     .range = range,
                     .rows = std::move(rows),
                     .replaces = ledger_.replaces,
                     .is_last = ledger_.is_complete(),
                     .is_first = is_first};
  if (read.parked)
    port_.emit(parked_range{std::move(whole), *read.parked, std::move(changed)});
  else
    port_.emit(std::move(whole));
  port_.release(id, std::move(rest), false);
}

} // namespace tailrace
