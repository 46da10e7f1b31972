#include "actors/operators/key_rivals.hpp"

#include "actors/operators/collation_key.hpp"
#include "connectors/charset.hpp"
#include "messages/packing.hpp"

#include <xxhash.h>

#include <array>

namespace tailrace {
namespace {

bool has_holder(row_view row) {
  return row.header().sequence != 0;
}

/// Even for a holder, and odd for values.
std::uint64_t hash_of(row_view row) {
  return has_holder(row) ? row.header().sequence << 1U
                         : XXH3_64bits(row.values().data(), row.values().size()) | 1U;
}

/// What is left of a key's text once all is gone that the sink does not compare.
std::string comparable(const column_type& type, std::string_view bytes) {
  byte_buffer text;
  append_utf8(text, type.charset, bytes);
  return collation_key(type.collation, view(text));
}

} // namespace

void key_rivals::open(paged_folder& folder, const table_ref& table, row_view row) {
  folder_ = &folder;
  table_ = &table;
  name_.clear();
  append_identity(name_, *table, row, comparable);
  name_ += '.';
  if (latest_)
    spare_row_.swap(latest_->row);
  latest_ = read(name_);
  was_stored_ = latest_.has_value();
}

std::string key_rivals::name_of(std::uint64_t hash) const {
  auto name = name_;
  pack_number(name, hash);
  return name += '.';
}

std::optional<key_rivals::node> key_rivals::read(const std::string& name) const {
  const auto stored = folder_->find(name);
  if (!stored)
    return std::nullopt;
  std::string_view in = *stored;
  return node{unpack_number<std::uint64_t>(in), unpack_number<std::uint64_t>(in),
              unpack_number<std::uint64_t>(in), unpack_number<std::uint32_t>(in), std::string{in}};
}

void key_rivals::write(const std::string& name, const node& each) {
  content_.clear();
  pack_number(content_, std::array{each.hash, each.newer, each.older});
  pack_number(content_, each.count);
  folder_->put(name, content_ += each.row);
}

std::optional<key_rivals::node> key_rivals::find(std::uint64_t hash) const {
  if (!latest_ || hash == 0 || latest_->hash == hash)
    return hash == 0 ? std::nullopt : latest_;
  return latest_->older == 0 ? std::nullopt : read(name_of(hash));
}

/// A row from before a change of the table has another hash. If none has come out equal, the oldest
/// of them is taken, since two conversions of one value may differ.
std::optional<key_rivals::node> key_rivals::find_converted(row_view row) {
  std::optional<node> oldest;
  std::string room;
  for (auto each = latest_; each; each = find(each->older)) {
    std::string_view stored = each->row;
    if (each->hash % 2 == 0 || layouts_.is_current(stored, *table_))
      continue;
    if (layouts_.unpack(stored, *table_, room, &row).values() == row.values())
      return each;
    oldest = each;
  }
  return oldest;
}

void key_rivals::update(node each) {
  if (each.hash == latest_.value().hash)
    latest_ = std::move(each);
  else
    write(name_of(each.hash), each);
}

void key_rivals::unlink(const node& each) {
  auto older = find(each.older);
  if (older)
    older->newer = each.newer;
  if (each.newer == 0) {
    if (older)
      folder_->erase(name_of(older->hash));
    latest_ = std::move(older);
    return;
  }
  auto newer = find(each.newer).value();
  newer.older = each.older;
  update(std::move(newer));
  if (older)
    update(std::move(*older));
  folder_->erase(name_of(each.hash));
}

std::optional<row_view> key_rivals::shown(std::string& room) {
  if (!latest_)
    return std::nullopt;
  std::string_view stored = latest_->row;
  if (const auto row = layouts_.unpack(stored, *table_, room); row.encoded().data() != room.data())
    room = row.encoded();
  return row_view{room.data()};
}

void key_rivals::add(row_view row) {
  node added{.hash = hash_of(row)};
  if (const auto equal = find(added.hash)) {
    added.count += has_holder(row) ? 0 : equal->count;
    unlink(*equal);
  }
  added.row.swap(spare_row_);
  added.row.clear();
  layouts_.pack(added.row, *table_, row);
  if (latest_) {
    added.older = latest_->hash;
    latest_->newer = added.hash;
    write(name_of(latest_->hash), *latest_);
  }
  latest_ = std::move(added);
}

void key_rivals::remove(row_view row) {
  auto found = find(hash_of(row));
  if (!found && !has_holder(row))
    found = find_converted(row);
  if (!found)
    return;
  if (--found->count > 0)
    update(std::move(*found));
  else
    unlink(*found);
}

void key_rivals::save() {
  if (latest_)
    write(name_, *latest_);
  else if (was_stored_)
    folder_->erase(name_);
}

} // namespace tailrace
