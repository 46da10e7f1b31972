#include "actors/outbox.hpp"

#include "messages/batch_builder.hpp"
#include "messages/packing.hpp"
#include "messages/schema_json.hpp"
#include "state/compression.hpp"
#include "state/state_names.hpp"

#include <algorithm>

namespace tailrace {
namespace {

constexpr auto rows_folder = "rows/";

std::string rows_of_checkpoint(checkpoint_id id) {
  return fmt::format("{}{:020}/", rows_folder, id);
}

std::string sequence_name(table_id table) {
  return fmt::format("sequence/{}", table);
}

} // namespace

outbox::outbox(state_store& store, const std::string& sink_id, std::size_t writer,
               checkpoint_id restored, sink_session& session)
    : store_(store), operator_id_(sink_id + state_part::outbox), writer_(writer), session_(session),
      open_(restored + 1) {}

std::string outbox::folder_of(checkpoint_id id) const {
  return fmt::format("{}{}/", rows_of_checkpoint(id), writer_);
}

std::size_t outbox::recover() {
  return deliver(rows_folder, rows_of_checkpoint(open_));
}

std::uint64_t outbox::next_sequence(table_id table) {
  const auto [entry, is_new] = sequences_.try_emplace(table);
  if (is_new)
    entry->second = std::stoull(store_.get(operator_id_, sequence_name(table)).value_or("0"));
  unsaved_.insert(table);
  return ++entry->second;
}

batch_ref outbox::hold(const batch_ref& rows) {
  if (std::ranges::none_of(rows->tables, &table_schema::is_exact))
    return rows;
  if (std::ranges::all_of(
          rows->tables, [](const auto& table) { return table->is_exact && !table->key.empty(); })) {
    store(*rows);
    return nullptr;
  }
  batch_builder held;
  batch_builder others;
  for (const auto row : *rows) {
    if (const auto& table = rows->table_of(row); table->is_exact)
      held.add(table, row, row.kind(), table->key.empty() ? next_sequence(table->id) : 0);
    else
      others.add(table, row);
  }
  store(*held.finish());
  return others.finish();
}

void outbox::store(const row_batch& rows) {
  state_delta entry;
  auto& stored = entry[fmt::format("{}{:010}", folder_of(open_), held_++)].emplace();
  pack_number(stored, static_cast<std::uint32_t>(rows.changes));
  pack_number(stored, static_cast<std::uint32_t>(rows.tables.size()));
  for (const auto& table : rows.tables)
    pack_bytes(stored, texts_.of(table, [](const table_ref& each) { return to_json(*each); }));
  append_compressed(stored, view(rows.bytes));
  store_.write_ahead(operator_id_, entry);
}

batch_ref outbox::load(std::string_view stored) {
  auto rows = std::make_shared<row_batch>();
  rows->changes = unpack_number<std::uint32_t>(stored);
  rows->tables.resize(unpack_number<std::uint32_t>(stored));
  for (auto& table : rows->tables) {
    const auto text = unpack_bytes(stored);
    auto known = tables_.find(text);
    if (known == tables_.end())
      known = tables_.emplace(text, std::make_shared<table_schema>(table_from_json(text))).first;
    table = known->second;
  }
  rows->bytes = shared_bytes{expanded(stored)};
  return rows;
}

checkpoint_delta outbox::seal(checkpoint_id id) {
  open_ = id + 1;
  if (std::exchange(held_, 0) == 0)
    return {};
  sealed_ = id;
  // A checkpoint in which nothing has changed is not stored.
  state_delta changes{{"sealed", std::to_string(id)}};
  for (const auto table : std::exchange(unsaved_, {}))
    changes[sequence_name(table)] = std::to_string(sequences_[table]);
  return {{operator_id_, std::move(changes)}};
}

std::size_t outbox::deliver() {
  const auto id = std::exchange(sealed_, std::nullopt);
  return id ? deliver(folder_of(*id), rows_of_checkpoint(*id + 1)) : 0;
}

/// Erases all in `folder`, having delivered what comes before the name `end`.
std::size_t outbox::deliver(const std::string& folder, const std::string& end) {
  std::size_t changes = 0;
  state_delta erased;
  store_.visit(operator_id_, folder,
               [&](std::string_view name, std::string_view stored) {
                 erased.emplace(name, std::nullopt);
                 if (name < end) {
                   const auto rows = load(stored);
                   changes += rows->changes;
                   session_.write(rows);
                 }
                 return true;
               },
               {});
  session_.flush();
  if (!erased.empty())
    store_.write_ahead(operator_id_, erased);
  return changes;
}

} // namespace tailrace
