#include "actors/cascade/child_index.hpp"

#include "messages/packing.hpp"

#include <xxhash.h>

#include <algorithm>

namespace tailrace {
namespace {

/// Marks the one drawer of a link for all values with text beyond ASCII.
constexpr char foreign_mark = '?';
constexpr std::size_t page_entries = 1024;

void append_cell(std::string& out, const cell& content) {
  pack_number(out, content.has_value());
  if (content)
    pack_bytes(out, *content);
}

/// For a name, where rows that are made one after another should lie side by side.
void append_ordered_cell(std::string& name, const column_type& type, const cell& content) {
  pack_number(name, content.has_value());
  if (content && type.holds_bytes())
    append_ordered(name, *content);
  else if (content)
    pack_number(name, __builtin_bswap64(load<std::uint64_t>(content->data())));
}

cell take_cell(std::string_view& in) {
  return unpack_number<bool>(in) ? cell{unpack_bytes(in)} : cell{};
}

/// Letters in lower case and digits; none if the text is not ASCII.
cell coarse_text(const column_type& type, std::string_view text) {
  if (type.charset.starts_with("utf16") || type.charset == "utf32" || type.charset == "ucs2" ||
      type.charset == "swe7")
    return std::nullopt;
  std::string coarse;
  for (const char c : text) {
    const auto lower = static_cast<char>(c | 0x20);
    if ((c & 0x80) != 0)
      return std::nullopt;
    if ((c >= '0' && c <= '9') || (lower >= 'a' && lower <= 'z'))
      coarse += lower;
  }
  return coarse;
}

} // namespace

child_index::child_index(keyed_state& state, const std::string& folder, std::vector<link> links,
                         std::vector<std::uint16_t> kept)
    : links_(std::move(links)), kept_(std::move(kept)) {
  while (folders_.size() < links_.size())
    folders_.emplace_back(state, fmt::format("{}{}/", folder, folders_.size()));
}

void child_index::flush() {
  std::ranges::for_each(folders_, &paged_folder::flush);
}

std::string child_index::layout(std::span<const link> links, std::span<const std::uint16_t> kept) {
  const auto& table = *links.front().child;
  const auto place = [kept](std::uint16_t column) {
    return std::ranges::find(kept, column) - kept.begin();
  };
  std::string text;
  for (const auto column : kept) {
    const auto& type = table.columns[column].type;
    text += fmt::format("{}({},{},{}) ", type.name, type.holds_bytes(), type.scale, type.charset);
    for (const auto& label : type.members)
      text += label + " ";
    // Any change of a value makes another row of one without a key.
    if (table.key.empty())
      text +=
          fmt::format("{},{},{} ", type.length, type.is_unsigned, table.columns[column].nullable);
  }
  for (const auto& part : table.key)
    text += fmt::format("k{}", place(part.column));
  for (const auto& each : links) {
    text += " ";
    for (const auto column : each.key().columns)
      text += fmt::format("f{}", place(column));
  }
  return text;
}

cells child_index::kept_of(row_view row) const {
  cells result(table().columns.size());
  for (const auto column : kept_)
    result[column] = cell_of(table(), row, column);
  return result;
}

std::string child_index::link_folder(const link& by) const {
  return {static_cast<char>(std::ranges::find(links_, by.number, &link::number) - links_.begin())};
}

std::string child_index::drawer(const link& by, const cells& values) const {
  auto name = link_folder(by) + '=';
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& type = by.child->columns[by.key().columns[i]].type;
    const auto filed =
        type.id == type_id::text ? coarse_text(type, values[i].value_or("")) : values[i];
    if (!filed)
      return link_folder(by) + foreign_mark;
    append_ordered_cell(name, type, filed);
  }
  return name;
}

std::vector<std::string> child_index::drawers_to_search(const link& by, const cells& values) const {
  auto own = drawer(by, values);
  auto foreign = link_folder(by) + foreign_mark;
  if (own == foreign)
    return {link_folder(by)};
  if (std::ranges::none_of(by.key().columns, [&](std::uint16_t column) {
        return by.child->columns[column].type.id == type_id::text;
      }))
    return {std::move(own)};
  return {std::move(own), std::move(foreign)};
}

std::vector<std::string> child_index::drawers_of(const cells& row) const {
  std::vector<std::string> drawers;
  for (const auto& each : links_)
    if (const auto values = select(row, each.key().columns);
        std::ranges::count(values, cell{}) == 0)
      drawers.push_back(drawer(each, values));
  return drawers;
}

std::string child_index::name_of(std::string drawer, const cells& row) const {
  for (const auto& part : table().key)
    append_ordered_cell(drawer, table().columns[part.column].type, row[part.column]);
  drawer += '.';
  return drawer;
}

const std::string& child_index::content_of(const cells& row) {
  content_.clear();
  for (const auto column : kept_)
    append_cell(content_, row[column]);
  return content_;
}

void child_index::file(row_view row) {
  const auto kept = kept_of(row);
  settle(kept);
  if (row.is_present())
    add(kept);
  else
    remove(kept);
}

void child_index::add(const cells& row) {
  if (table().key.empty())
    return count(row, 1);
  for (const auto& each : drawers_of(row))
    folder_of(each).put(name_of(each, row), content_of(row));
}

void child_index::remove(const cells& row) {
  if (table().key.empty())
    return count(row, -1);
  for (const auto& each : drawers_of(row))
    folder_of(each).erase(name_of(each, row));
}

void child_index::count(const cells& row, std::int64_t change) {
  const auto& content = content_of(row);
  const auto hash = XXH3_128bits(content.data(), content.size());
  for (auto& name : drawers_of(row)) {
    pack_number(name, hash);
    name += '.';
    const auto stored = folder_of(name).find(name);
    const auto copies = change + (stored ? load<std::int64_t>(&stored->at(content.size())) : 0);
    if (copies <= 0) {
      folder_of(name).erase(name);
      continue;
    }
    auto counted = content;
    pack_number(counted, copies);
    folder_of(name).put(name, counted);
  }
}

void child_index::suspect(const cells& row) {
  constexpr std::size_t max_suspects = 100'000;
  if (suspects_.size() < max_suspects)
    suspects_.emplace(name_of("", row), row);
}

void child_index::settle(const cells& row) {
  if (suspects_.empty())
    return;
  const auto [first, end] = suspects_.equal_range(name_of("", row));
  std::for_each(first, end, [this](const auto& each) { remove(each.second); });
  suspects_.erase(first, end);
}

std::optional<std::vector<cells>> child_index::find(const link& by, const cells& values,
                                                    std::size_t limit) {
  std::vector<cells> rows;
  for (const auto& prefix : drawers_to_search(by, values)) {
    for (std::optional<std::string> next = prefix; next;) {
      auto page = folder_of(prefix).read(prefix, *next, page_entries);
      next = std::move(page.next);
      for (const auto& [name, content] : page.entries) {
        std::string_view rest{content};
        cells row(by.child->columns.size());
        for (const auto column : kept_)
          row[column] = take_cell(rest);
        const auto copies = rest.empty() ? 1 : unpack_number<std::size_t>(rest);
        if (rows.size() + copies > limit)
          return std::nullopt;
        rows.insert(rows.end(), copies, row);
      }
    }
  }
  return rows;
}

} // namespace tailrace
