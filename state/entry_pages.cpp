#include "state/entry_pages.hpp"

#include "state/compression.hpp"

#include <utility>

namespace tailrace {

entry_pages::entry_pages(keyed_state& state, const std::string& folder)
    : state_(&state), pages_(folder + 'p'), holes_(folder + 'h') {}

entry_pages::page* entry_pages::page_from(std::string_view name) {
  if (!std::exchange(has_looked_, true) && state_->read_page(pages_, "", 1).entries.empty())
    end_ = "";
  if (end_ && name >= *end_)
    return nullptr;
  if (is_at(name))
    return held_.get();
  auto found = state_->read_page(pages_, std::string{pages_}.append(name), 1).entries;
  if (found.empty()) {
    end_ = name;
    return nullptr;
  }
  auto& [stored_name, packed] = *found.begin();
  std::string_view rest = packed;
  const auto first = unpack_bytes(rest);
  held_ = std::make_unique<page>(page{{std::string{first}, stored_name.substr(pages_.size())},
                                      std::string{std::min(name, first)}});
  held_->packed = std::move(packed);
  return held_.get();
}

entry_pages::page& entry_pages::opened(page& found) const {
  if (found.packed.empty())
    return found;
  std::string_view rest = found.packed;
  unpack_bytes(rest);
  found.entries = entry_list{expanded(rest)};
  found.packed.clear();
  found.holes = state_->get(holes_ + found.names.last).value_or("");
  found.is_hole.resize(found.entries.size());
  for (rest = found.holes; !rest.empty();)
    found.is_hole.at(unpack_number<std::uint16_t>(rest)) = true;
  return found;
}

std::optional<std::size_t> entry_pages::place_of(std::string_view name) {
  auto* found = page_from(name);
  if (found == nullptr || name < found->names.first)
    return std::nullopt;
  const auto place = opened(*found).entries.place_of(name);
  return place && !found->is_hole[*place] ? place : std::nullopt;
}

std::optional<std::string_view> entry_pages::find(std::string_view name) {
  const auto place = place_of(name);
  return place ? held_->entries.content(*place) : std::nullopt;
}

void entry_pages::erase(std::string_view name) {
  const auto place = place_of(name);
  if (!place)
    return;
  held_->is_hole[*place] = true;
  pack_number(held_->holes, static_cast<std::uint16_t>(*place));
  if (2 * held_->holes.size() / sizeof(std::uint16_t) >= held_->entries.size())
    rewrite(held_.get(), {}, 0, 0);
  else
    state_->put(holes_ + held_->names.last, held_->holes);
}

const entry_pages::extent* entry_pages::extent_from(std::string_view name) {
  const auto* found = page_from(name);
  return found != nullptr ? &found->names : nullptr;
}

void entry_pages::visit_page(std::string_view name, const state_store::visitor& see) {
  auto* found = page_from(name);
  if (found == nullptr)
    return;
  const auto& entries = opened(*found).entries;
  for (auto place = entries.lower_bound(name); place < entries.size(); ++place)
    if (!found->is_hole[place] && !see(entries.name(place), entries.content(place).value()))
      return;
}

void entry_pages::merge(const entry_list& changes, std::size_t begin, std::size_t end) {
  auto* found = page_from(changes.name(begin));
  const bool is_touched = found != nullptr && changes.name(end - 1) >= found->names.first;
  rewrite(is_touched ? &opened(*found) : nullptr, changes, begin, end);
}

void entry_pages::rewrite(page* old, const entry_list& changes, std::size_t begin,
                          std::size_t end) {
  const entry_list none;
  const auto& kept = old != nullptr ? old->entries : none;
  entry_list merged;
  merged.reserve(kept.bytes().size() + changes.bytes(begin, end).size());
  for (std::size_t place = 0; place < kept.size() || begin < end;) {
    const int order = begin == end           ? -1
                      : place == kept.size() ? 1
                                             : kept.name(place).compare(changes.name(begin));
    if (order < 0 && old != nullptr && !old->is_hole[place])
      merged.add(kept.name(place), kept.content(place));
    else if (order >= 0 && changes.content(begin))
      merged.add(changes.name(begin), changes.content(begin));
    place += order <= 0 ? 1 : 0;
    begin += order >= 0 ? 1 : 0;
  }
  if (old != nullptr) {
    state_->erase(pages_ + old->names.last);
    if (!old->holes.empty())
      state_->erase(holes_ + old->names.last);
  }
  held_.reset();
  if (!merged.empty())
    write(merged);
}

void entry_pages::write(const entry_list& entries) {
  const auto total = entries.bytes().size();
  const auto even_share = total / (1 + total / page_bytes);
  for (std::size_t begin = 0, end = 1; begin < entries.size(); ++end) {
    if (end < entries.size() && entries.bytes(begin, end).size() < even_share)
      continue;
    std::string packed;
    pack_bytes(packed, entries.name(begin));
    append_compressed(packed, entries.bytes(begin, end));
    state_->put(std::string{pages_}.append(entries.name(end - 1)), std::move(packed));
    begin = end;
  }
  if (end_ && entries.last_name() >= *end_)
    end_ = std::string{entries.last_name()} + '\0';
}

} // namespace tailrace
