#include "messages/batch_builder.hpp"

#include "messages/failure.hpp"

#include <algorithm>

namespace tailrace {

std::uint16_t batch_builder::table_index(const table_ref& table) {
  const auto [entry, added] =
      indexes_.try_emplace(table.get(), static_cast<std::uint16_t>(batch_.tables.size()));
  if (added) {
    invariant(batch_.tables.size() <= UINT16_MAX, "a batch is too small for that many tables");
    batch_.tables.push_back(table);
  }
  return entry->second;
}

void batch_builder::add(const table_ref& table, row_view row, change_kind kind,
                        std::uint64_t sequence) {
  auto header = row.header();
  header.table = table_index(table);
  header.kind = kind;
  header.sequence = sequence;
  add(row, header);
}

void batch_builder::add(row_view row, row_header header) {
  header.size = row.header().size;
  header.flags = row.header().flags;
  const auto offset = size();
  append(bytes_, row.encoded());
  std::memcpy(bytes_.data() + offset, &header, sizeof header);
  count(header);
}

void batch_builder::split_update(std::size_t offset) {
  for (const auto kind : {change_kind::remove, change_kind::insert}) {
    auto header = row_at(offset).header();
    header.kind = kind;
    header.part = kind == change_kind::remove ? update_part::old_key : update_part::none;
    std::memcpy(bytes_.data() + offset, &header, sizeof header);
    offset += header.size;
  }
  ++batch_.changes;
}

batch_ref batch_builder::finish() {
  indexes_.clear();
  auto full = std::exchange(batch_, row_batch());
  auto bytes = std::exchange(bytes_, byte_buffer());
  if (full.changes == 0)
    return nullptr;
  // Mailbox limits count capacity, so a batch that is mostly unused room gives it back.
  if (bytes.size() < bytes.capacity() / 2) {
    byte_buffer exact;
    append(exact, view(bytes));
    bytes = std::move(exact);
  }
  full.bytes = shared_bytes{std::move(bytes)};
  return std::make_shared<const row_batch>(std::move(full));
}

void batch_builder::grow(std::size_t used, std::size_t capacity) {
  const auto committed = size();
  bytes_.resize(used);
  bytes_.reserve(capacity);
  bytes_.resize(committed);
}

void row_writer::refuse_size(std::size_t size) {
  throw failure{fault::permanent, "cannot carry a row of {} bytes", size}
      .cause("a decoded row is limited to 4 GiB")
      .remedy("leave the table out with tables.exclude");
}

std::vector<batch_ref> split(const batch_ref& batch, std::size_t parts,
                             const std::function<std::size_t(row_view)>& part_of) {
  std::vector<batch_ref> result(parts);
  if (parts == 1) {
    result[0] = batch;
    return result;
  }
  std::vector<std::size_t> choices;
  std::vector<std::size_t> sizes(parts);
  for (const auto row : *batch) {
    choices.push_back(row.kind() == change_kind::update_after ? choices.back() : part_of(row));
    sizes[choices.back()] += row.header().size;
  }
  if (sizes[choices.back()] == batch->bytes.size()) {
    result[choices.back()] = batch;
    return result;
  }
  std::vector<batch_builder> builders(parts);
  for (std::size_t i = 0; i < parts; ++i)
    builders[i].reserve(sizes[i]);
  auto choice = choices.begin();
  for (const auto row : *batch)
    builders[*choice++].add(batch->table_of(row), row);
  std::ranges::transform(builders, result.begin(), &batch_builder::finish);
  return result;
}

} // namespace tailrace
