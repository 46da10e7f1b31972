#include "connectors/mysql/sink/change_buffer.hpp"

#include "messages/row_prefetch.hpp"

#include <algorithm>
#include <span>

namespace tailrace::mysql {

bool is_written_alike(const table_schema& left, const table_schema& right) {
  const auto is_same = [](const column& ours, const column& theirs) {
    return ours.name == theirs.name && ours.type == theirs.type;
  };
  return &left == &right ||
         (left.name == right.name && left.key == right.key && left.is_exact == right.is_exact &&
          left.unique_keys == right.unique_keys &&
          std::ranges::equal(left.columns, right.columns, is_same));
}

void table_changes::add(row_view row) {
  if (table_->key.empty()) {
    images_.push_back(row);
    last_sequence_ = std::max(last_sequence_, row.header().sequence);
    return;
  }
  if (row.kind() == change_kind::update_before)
    return;
  const auto first_new = outcomes_.empty() ? 0 : images_.size();
  images_.push_back(row);
  if (row.kind() == change_kind::read && outcomes_.empty() && !table_->is_exact)
    return;
  for (const auto image : std::span{images_}.subspan(first_new)) {
    assign_key(scratch_, *table_, image);
    const auto [place, is_new] = places_.try_emplace(scratch_, outcomes_.size());
    apply(is_new ? outcomes_.emplace_back() : outcomes_[place->second], image);
  }
}

void table_changes::apply(outcome& key, row_view row) {
  if (!row.is_present() && rules_->ignores_removal(*table_, row)) {
    key.abandoned = row;
    return;
  }
  key.abandoned.reset();
  if (!row.is_present())
    key.removed.reset();
  else if (key.last && key.last->is_present())
    row = merger_.merged(*key.last, row);
  else if (rules_->keeps_old_values())
    key.removed = key.last;
  key.last = row;
  key.turn = ++turns_;
}

std::vector<row_view> table_changes::upserts() const {
  if (outcomes_.empty())
    return images_;
  std::vector<const outcome*> keys;
  keys.reserve(outcomes_.size());
  for (const auto& key : outcomes_)
    if (key.last && key.last->is_present())
      keys.push_back(&key);
  if (!table_->unique_keys.empty())
    std::ranges::sort(keys, {}, &outcome::turn);
  std::vector<row_view> rows(keys.size());
  std::ranges::transform(keys, rows.begin(), [](const outcome* key) { return key->last.value(); });
  return rows;
}

std::vector<row_view> table_changes::removals() const {
  std::vector<row_view> rows;
  for (const auto& key : outcomes_)
    if (const auto row = key.last && !key.last->is_present() ? key.last : key.removed)
      rows.push_back(*row);
  return rows;
}

std::vector<row_view> table_changes::released() const {
  std::vector<row_view> rows;
  for (const auto& key : outcomes_)
    if (const auto row = key.abandoned ? key.abandoned : key.last; row && !row->is_present())
      rows.push_back(*row);
  return rows;
}

value_changes table_changes::net_values(std::uint64_t applied) const {
  value_changes net;
  boost::unordered_flat_map<std::string_view, std::size_t> removed_at;
  for (const auto row : images_) {
    if (const auto sequence = row.header().sequence; sequence != 0 && sequence <= applied)
      continue;
    if (row.is_present()) {
      net.added.push_back(row);
      continue;
    }
    if (rules_->ignores_removal(*table_, row)) {
      ++net.abandoned;
      continue;
    }
    const auto [place, is_new] = removed_at.try_emplace(row.values(), net.removed.size());
    if (is_new)
      net.removed.push_back({row});
    ++net.removed[place->second].count;
  }
  if (removed_at.empty())
    return net;
  std::erase_if(net.added, [&](row_view row) {
    const auto place = removed_at.find(row.values());
    const bool cancels = place != removed_at.end() && net.removed[place->second].count > 0;
    if (cancels)
      --net.removed[place->second].count;
    return cancels;
  });
  std::erase_if(net.removed, [](const counted_row& each) { return each.count == 0; });
  return net;
}

void change_buffer::add(const batch_ref& batch) {
  batches_.push_back(batch);
  changes_ += batch->changes;
  std::vector<std::size_t> place_of;
  for (const auto& table : batch->tables) {
    const auto [place, is_new] = places_.try_emplace(table->id, tables_.size());
    if (is_new || !is_written_alike(*tables_[place->second].table(), *table)) {
      place->second = tables_.size();
      tables_.emplace_back(table, *rules_);
    }
    place_of.push_back(place->second);
  }
  for (const auto row : *batch) {
    prefetch_beyond(row);
    tables_[place_of[row.header().table]].add(row);
  }
}

} // namespace tailrace::mysql
