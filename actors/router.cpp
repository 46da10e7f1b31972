#include "actors/router.hpp"

#include "messages/batch_builder.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <ranges>

namespace tailrace {
namespace {

/// Equal for any two rows that a target could take for the same row, or that could collide on
/// a unique key. So it ignores what only a collation can compare.
std::size_t lane_of(const table_schema& table, row_view row) {
  // Neighbouring numbers stay together, as they do in the target's pages.
  constexpr int neighbour_bits = 10;
  std::size_t hash = 0;
  if (table.unique_keys.empty()) {
    for (const auto& part : table.key) {
      const auto& type = table.columns[part.column].type;
      const auto value = row.get(part.column, type);
      if (type.id == type_id::binary && part.prefix == 0)
        boost::hash_combine(hash, value.bytes);
      else if (type.id == type_id::integer)
        boost::hash_combine(hash, value.bits >> neighbour_bits);
      else if (type.id >= type_id::date && type.id <= type_id::timestamp)
        boost::hash_combine(hash, value.bits);
    }
  }
  return hash + table.id;
}

} // namespace

router::router(std::vector<edge> writers)
    : writers_(std::move(writers)), unacknowledged_(writers_.size()) {}

void router::acknowledge(const credit& returned) {
  writers_[returned.output].acknowledge(returned.sequence);
  auto& sent = unacknowledged_[returned.output];
  for (; !sent.empty() && sent.front().sequence <= returned.sequence; sent.pop_front())
    for (const auto table : sent.front().tables)
      if (--traffic_[table].batches == 0)
        traffic_.erase(table);
}

bool router::try_send(const payload& content) {
  const auto* changes = std::get_if<batch_ref>(&content);
  if (changes != nullptr && !*changes)
    return true;
  if (std::holds_alternative<barrier_ref>(content) ||
      (width() == 1 && writers_[0].admits(content))) {
    for (auto& writer : writers_)
      writer.push(content);
    return true;
  }
  if (width() == 1)
    return false;
  return changes != nullptr ? try_send_changes(*changes) : try_send_chunk(content);
}

bool router::must_wait(const table_schema& table, traffic_kind kind) const {
  const auto traffic = traffic_.find(table.id);
  return traffic != traffic_.end() && traffic->second.kind != kind;
}

bool router::try_send_changes(const batch_ref& rows) {
  if (std::ranges::any_of(writers_, &edge::is_backed_up) ||
      std::ranges::any_of(
          rows->tables, [this](const table_ref& table) { return must_wait(*table, std::nullopt); }))
    return false;
  const auto parts = split(rows, writers_.size(), [&](row_view row) {
    return lane_of(*rows->table_of(row), row) % writers_.size();
  });
  for (std::size_t writer = 0; writer < parts.size(); ++writer)
    if (parts[writer])
      send(writer, parts[writer], parts[writer]->tables, std::nullopt);
  return true;
}

std::size_t router::least_busy(const payload& content) const {
  const auto load = [this](std::size_t i) { return writers_[i].bytes_in_flight(); };
  if (const auto* parked = std::get_if<parked_range>(&content))
    return std::ranges::min(parked->rows.writers, {}, load);
  return std::ranges::min(std::views::iota(std::size_t{0}, width()), {}, load);
}

bool router::try_send_chunk(const payload& content) {
  const auto& chunk = *chunk_of(content);
  // Emptying a table without a key is ordered against all else, so it waits for all else and then
  // counts as a change, in that table's lane.
  const bool empties = chunk.table->key.empty() && chunk.replaces;
  const auto writer = empties ? lane_of(*chunk.table, {}) % writers_.size() : least_busy(content);
  if ((empties ? traffic_.contains(chunk.table->id) : must_wait(*chunk.table, chunk.round)) ||
      !writers_[writer].admits(content))
    return false;
  send(writer, content, {&chunk.table, 1}, empties ? std::nullopt : traffic_kind{chunk.round});
  return true;
}

void router::send(std::size_t writer, payload content, std::span<const table_ref> tables,
                  traffic_kind kind) {
  auto& sent =
      unacknowledged_[writer].emplace_back(sent_rows{writers_[writer].push(std::move(content))});
  for (const auto& table : tables) {
    auto& traffic = traffic_[table->id];
    traffic = {traffic.batches + 1, kind};
    sent.tables.push_back(table->id);
  }
}

} // namespace tailrace
