#include "actors/operators/mirrored_table.hpp"

#include "messages/packing.hpp"
#include "messages/schema_json.hpp"

#include <algorithm>
#include <array>

namespace tailrace {
namespace {

constexpr std::size_t page_entries = 1024;
/// Bounds what one step of a sweep emits, however many equal rows an entry stands for.
constexpr std::size_t max_swept_bytes = std::size_t{1} << 20;

/// Tells whether every row has the same identity in both, whose columns are named by their ids.
bool keeps_identity(const table_schema& before, const table_schema& after) {
  const auto is_same = [](const column& was, const column& is) {
    return was.name == is.name && has_same_form(was.type, is.type);
  };
  if (before.key.empty() && after.key.empty())
    return std::ranges::equal(before.columns, after.columns, is_same);
  return std::ranges::equal(before.key, after.key, [&](key_part was, key_part is) {
    return is_same(before.columns[was.column], after.columns[is.column]);
  });
}

} // namespace

mirrored_table::mirrored_table(storage own, std::uint32_t folder, const table_schema& table,
                               bool has_skipped_rows)
    : own_(own), folder_(folder), has_skipped_rows_(has_skipped_rows) {
  std::vector<std::string> ids;
  while (ids.size() < table.columns.size())
    ids.push_back(std::to_string(++last_column_id_));
  set_table(table, ids);
}

mirrored_table::mirrored_table(storage own, std::string_view stored) : own_(own) {
  use_folder(unpack_number<std::uint32_t>(stored));
  for (auto* number : {&generation_, &last_column_id_})
    *number = unpack_number<std::uint32_t>(stored);
  has_skipped_rows_ = unpack_number<bool>(stored);
  const bool is_sweeping = unpack_number<bool>(stored);
  if (const auto from = unpack_bytes(stored); is_sweeping)
    sweep_from_ = from;
  const auto table = table_from_json(unpack_bytes(stored));
  std::vector<std::string> ids;
  while (!stored.empty())
    ids.emplace_back(unpack_bytes(stored));
  set_table(table, ids);
}

std::string mirrored_table::serialize() const {
  std::string out;
  for (const auto number : {folder_, generation_, last_column_id_})
    pack_number(out, number);
  pack_number(out, has_skipped_rows_);
  pack_number(out, is_sweeping());
  pack_bytes(out, sweep_from_.value_or(""));
  pack_bytes(out, to_json(*output_));
  for (const auto& each : stored_as_->columns)
    pack_bytes(out, each.name);
  return out;
}

void mirrored_table::set_table(const table_schema& table,
                               const std::vector<std::string>& column_ids) {
  auto exact = table;
  exact.is_exact = true;
  output_ = std::make_shared<table_schema>(std::move(exact));
  table_schema stored{.name = table.name, .key = table.key};
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    stored.columns.push_back({column_ids[i], table.columns[i].type});
  stored_as_ = std::make_shared<table_schema>(std::move(stored));
}

std::string mirrored_table::prefix() const {
  return fmt::format("rows/{}/", folder_);
}

void mirrored_table::use_folder(std::uint32_t folder) {
  folder_ = folder;
  rows_ = {*own_.state, prefix()};
}

const std::string& mirrored_table::name_of(row_view row) {
  name_.clear();
  append_identity(name_, *stored_as_, row);
  return name_ += '.';
}

mirrored_table::entry mirrored_table::parse(std::string_view stored) const {
  const bool is_current = unpack_number<std::uint32_t>(stored) == generation_;
  entry rows{unpack_number<std::uint32_t>(stored), unpack_number<std::uint32_t>(stored), stored};
  if (!is_current)
    rows.stale += std::exchange(rows.live, 0);
  return rows;
}

std::string& mirrored_table::format(const entry& rows) {
  content_.clear();
  pack_number(content_, std::array{generation_, rows.live, rows.stale});
  return content_ += rows.row;
}

mirrored_table::entry mirrored_table::read(const std::string& name) {
  const auto stored = rows_.find(name);
  return stored ? parse(*stored) : entry{};
}

void mirrored_table::write(const std::string& name, const entry& rows, const row_view* row) {
  if (rows.live + rows.stale == 0) {
    rows_.erase(name);
    return;
  }
  auto& content = format(rows);
  if (rows.row.empty() && row != nullptr)
    own_.layouts->pack(content, stored_as_, *row);
  rows_.put(name, content);
}

void mirrored_table::flush() {
  rows_.flush();
  content_.clear();
  content_.shrink_to_fit();
}

void mirrored_table::add(batch_builder& out, row_view row, row_header header,
                         change_kind kind) const {
  header.table = out.table_index(output_);
  header.columns = row.header().columns;
  header.extent = row.header().extent;
  header.kind = kind;
  header.sequence = 0;
  out.add(row, header);
}

/// A purge is of a row that a lost run may have passed on, and no sink has had those.
bool mirrored_table::may_be_older(row_view removed) const {
  return has_skipped_rows_ && removed.kind() != change_kind::purge;
}

void mirrored_table::take(const row_view* before, const row_view* after, rules how,
                          batch_builder& out) {
  if (!output_->key.empty()) {
    take_keyed(before, after, how, out);
    return;
  }
  const bool removes = before != nullptr && take_removal(*before);
  if (removes)
    add(out, *before, before->header(),
        after != nullptr ? change_kind::update_before : change_kind::remove);
  if (after != nullptr)
    take_addition(*after, before != nullptr && !removes ? change_kind::insert : after->kind(), how,
                  out);
}

void mirrored_table::take_keyed(const row_view* before, const row_view* after, rules how,
                                batch_builder& out) {
  const auto& name = name_of(after != nullptr ? *after : *before);
  const auto known = read(name);
  std::optional<row_view> sent;
  if (std::string_view stored = known.row; !stored.empty()) {
    const auto* whole =
        before != nullptr && before->header().extent == row_extent::whole ? before : nullptr;
    sent =
        own_.layouts->unpack(stored, stored_as_, room_, how.completes_from_log ? whole : nullptr);
    // The logged image has the change's origin.
    if (whole != nullptr && whole->values() == sent->values())
      sent = *whole;
  } else if (before != nullptr && may_be_older(*before)) {
    sent = *before;
  }

  if (after == nullptr) {
    if (sent)
      add(out, *sent, before->header(), change_kind::remove);
    if (!known.row.empty())
      rows_.erase(name);
    return;
  }
  auto header = after->header();
  const bool is_copied = header.kind == change_kind::read;
  if (!sent) {
    header.part = header.part == update_part::in_place && !has_skipped_rows_ ? update_part::none
                                                                             : header.part;
    add(out, *after, header, is_copied ? change_kind::read : change_kind::insert);
  } else if (!is_copied || how.repeats_unchanged || sent->values() != after->values()) {
    header.part = is_copied ? update_part::copied : update_part::none;
    add(out, *sent, header, change_kind::update_before);
    add(out, *after, header, change_kind::update_after);
  }
  write(name, {.live = 1}, after);
}

/// Tells whether the sink has such a row.
bool mirrored_table::take_removal(row_view row) {
  const auto& name = name_of(row);
  auto rows = read(name);
  if (rows.row.empty())
    return may_be_older(row);
  --(rows.live > 0 ? rows.live : rows.stale);
  write(name, rows);
  return true;
}

void mirrored_table::take_addition(row_view row, change_kind kind, rules how, batch_builder& out) {
  const auto& name = name_of(row);
  auto rows = read(name);
  auto header = row.header();
  if (kind != change_kind::read || rows.stale == 0) {
    add(out, row, header, kind);
  } else if (--rows.stale; how.repeats_unchanged) {
    header.part = update_part::copied;
    add(out, row, header, change_kind::update_before);
    add(out, row, header, change_kind::update_after);
  }
  ++rows.live;
  write(name, rows, &row);
}

void mirrored_table::start_generation() {
  // A first copy then needs no sweep.
  if (const auto found = rows_.read("", "", 1); found.next || !found.entries.empty())
    ++generation_;
  flush();
  sweep_from_.reset();
}

void mirrored_table::sweep(batch_builder& out) {
  auto [entries, next] = rows_.read("", sweep_from_.value(), page_entries);
  sweep_from_ = std::move(next);
  for (const auto& [name, stored] : entries) {
    auto rows = parse(stored);
    if (rows.stale == 0)
      continue;
    std::string_view packed = rows.row;
    const auto row = own_.layouts->unpack(packed, stored_as_, room_);
    for (; rows.stale > 0 && out.size() < max_swept_bytes; --rows.stale)
      add(out, row, {}, change_kind::remove);
    write(name, rows);
    if (rows.stale > 0) {
      sweep_from_ = name;
      break;
    }
  }
  flush();
}

void mirrored_table::forget(std::uint32_t folder) {
  own_.state->discard(prefix());
  use_folder(folder);
  sweep_from_.reset();
}

void mirrored_table::reshape(const table_schema& table,
                             std::span<const std::optional<std::uint16_t>> column_sources,
                             const std::function<std::uint32_t()>& free_folder) {
  std::vector<std::string> ids;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto source =
        column_sources.empty() ? output_->find_column(table.columns[i].name) : column_sources[i];
    ids.push_back(source ? stored_as_->columns[*source].name : std::to_string(++last_column_id_));
  }
  const auto before = stored_as_;
  set_table(table, ids);
  if (!keeps_identity(*before, *stored_as_))
    move_rows(free_folder());
}

/// Writes past the checkpoint, since a table may exceed memory. No checkpoint knows the new folder
/// until the one that this change is part of.
void mirrored_table::move_rows(std::uint32_t to) {
  const auto from = prefix();
  paged_folder old{*own_.state, from};
  use_folder(to);
  own_.state->write_aside({{prefix(), std::nullopt}});
  for (std::optional<std::string> next = ""; next;) {
    auto page = old.read("", *next, page_entries);
    next = std::move(page.next);
    state_map moved;
    for (const auto& [old_name, stored] : page.entries) {
      auto rows = parse(stored);
      std::string_view packed = rows.row;
      const auto& name = name_of(own_.layouts->unpack(packed, stored_as_, room_));
      const auto held = moved.find(name);
      const auto others = held != moved.end() ? parse(held->second) : read(name);
      rows.live += others.live;
      rows.stale += others.stale;
      moved[name] = format(rows);
    }
    rows_.write_aside(moved);
  }
  own_.state->discard(from);
  if (is_sweeping())
    start_sweep();
}

} // namespace tailrace
