#include "actors/merge/chunk_window.hpp"

#include "messages/batch_builder.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

namespace tailrace {

void chunk_window::note(row_key key, row_view change) {
  if (has_overflowed_ || change.kind() == change_kind::update_before)
    return;
  const auto [entry, is_new] = last_.try_emplace(std::move(key));
  bytes_ += is_new ? sizeof *entry + entry->first.size() : 0;
  bytes_ -= entry->second.size();
  // A row that is logged in part is left out of the chunk, and read by itself.
  const bool is_known = change.is_present() && change.header().extent == row_extent::whole;
  entry->second = is_known ? change.encoded() : "";
  bytes_ += entry->second.size();
  if (bytes_ > limit_ && last_.size() > 1) {
    has_overflowed_ = true;
    last_ = {};
  }
}

std::vector<row_key> chunk_window::keys() const {
  std::vector<row_key> keys;
  keys.reserve(last_.size());
  for (const auto& [key, row] : last_)
    keys.push_back(key);
  return keys;
}

batch_ref chunk_window::rows(const table_ref& table) const {
  batch_builder out;
  for (const auto& [key, encoded] : last_) {
    if (encoded.empty())
      continue;
    const row_view row{encoded.data()};
    out.add(row, {.time = row.header().time,
                  .table = out.table_index(table),
                  .columns = row.header().columns});
  }
  return out.finish();
}

batch_ref lay_over(const table_ref& table, const batch_ref& read, std::span<const row_key> keys,
                   const batch_ref& rows) {
  if (keys.empty() || !read)
    return keys.empty() ? read : rows;
  const boost::unordered_flat_set<std::string_view> changed{keys.begin(), keys.end()};
  batch_builder out;
  out.reserve(read->bytes.size() + (rows ? rows->bytes.size() : 0));
  row_key key;
  for (const auto row : *read) {
    assign_key(key, *table, row);
    if (!changed.contains(key))
      out.add(table, row);
  }
  if (rows)
    for (const auto row : *rows)
      out.add(table, row);
  return out.finish();
}

} // namespace tailrace
