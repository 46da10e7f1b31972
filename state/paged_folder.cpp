#include "state/paged_folder.hpp"

namespace tailrace {
namespace {

constexpr std::size_t max_run_bytes = std::size_t{256} << 10;
/// Fewer changes are cheaper one by one than as a page.
constexpr std::size_t min_paged = 16;

constexpr std::size_t entries_ahead = 64;
constexpr std::size_t streak_to_read_ahead = 32;
constexpr std::size_t streak_of_hit = 4;

} // namespace

paged_folder::paged_folder(keyed_state& state, const std::string& folder)
    : state_(&state), loose_(folder + 'e'), pages_(state, folder) {}

std::string paged_folder::loose_name(std::string_view name) const {
  std::string full;
  full.reserve(loose_.size() + name.size());
  full.append(loose_).append(name);
  return full;
}

paged_folder::stretch paged_folder::read_loose(const std::string& prefix, std::string_view from,
                                               std::size_t limit) const {
  auto [entries, next] = state_->read_page(loose_name(prefix), loose_name(from), limit);
  stretch found{std::string{from}};
  if (next)
    found.to = next->substr(loose_.size());
  for (auto& [name, content] : entries)
    found.entries.emplace_hint(found.entries.end(), name.substr(loose_.size()), std::move(content));
  return found;
}

bool paged_folder::is_ahead(std::string_view name) const {
  return ahead_ && ahead_->covers(name);
}

paged_folder::stretch& paged_folder::read_ahead(std::string_view name) {
  return is_ahead(name) ? ahead_.value() : ahead_.emplace(read_loose("", name, entries_ahead));
}

std::optional<std::string_view> paged_folder::find_loose(std::string_view name) {
  const bool is_hit = is_ahead(name);
  if (const int order = name.compare(asked_); order != 0) {
    streak_ = order < 0 ? 0 : streak_ + (is_hit ? streak_of_hit : 1);
    asked_ = name;
  }
  if (!is_hit && streak_ < streak_to_read_ahead)
    return found_ = state_->get(loose_name(name));
  streak_ = is_hit ? streak_ : 0;
  const auto& entries = read_ahead(name).entries;
  if (const auto found = entries.find(name); found != entries.end())
    return found->second;
  return std::nullopt;
}

std::optional<std::string_view> paged_folder::find(std::string_view name) {
  if (const auto place = run_.place_of(name))
    return run_.content(*place);
  const auto loose = find_loose(name);
  return loose ? loose : pages_.find(name);
}

void paged_folder::change(std::string_view name, std::optional<std::string_view> content) {
  const bool is_large = name.size() + content.value_or("").size() > entry_pages::page_bytes;
  // Putting this off would have the page read again.
  const bool is_stray_erasure = !content && !ahead_ && pages_.is_at(name);
  const int order = run_.empty() ? 1 : name.compare(run_.last_name());
  if (order == 0)
    run_.truncate(run_.size() - 1);
  else if (order < 0 || run_.bytes().size() >= max_run_bytes)
    write_run();
  if (is_large || is_stray_erasure)
    change_alone(name, content);
  else
    run_.add(name, content);
}

void paged_folder::change_alone(std::string_view name, std::optional<std::string_view> content) {
  if (content) {
    state_->put(loose_name(name), std::string{*content});
    if (is_ahead(name))
      ahead_.value().entries.insert_or_assign(std::string{name}, *content);
    return;
  }
  if (!is_ahead(name) || ahead_.value().entries.erase(std::string{name}) > 0)
    state_->erase(loose_name(name));
  pages_.erase(name);
}

void paged_folder::write_run() {
  std::size_t place = 0;
  // Where changes lie far apart, looking for their neighbours would cost more than they do.
  std::size_t skipped = min_paged / 4;
  while (place < run_.size()) {
    if (const auto end = run_.size() - place < min_paged ? place : write_page_from(place);
        end > place) {
      place = end;
      skipped = min_paged / 4;
      continue;
    }
    for (const auto end = std::min(place + skipped, run_.size()); place < end; ++place)
      change_alone(run_.name(place), run_.content(place));
    skipped *= 2;
  }
  run_.truncate(0);
}

/// Returns the end of the changes that it has made: `begin`, if they are too few.
std::size_t paged_folder::write_page_from(std::size_t begin) {
  auto& [from, to, loose] = read_ahead(run_.name(begin));
  auto end = to ? run_.lower_bound(*to) : run_.size();
  if (const auto* page = pages_.extent_from(run_.name(begin)))
    end = std::min(end, run_.lower_bound(page->last + '\0'));
  if (end - begin < min_paged)
    return begin;
  pages_.merge(run_, begin, end);
  for (auto each = loose.lower_bound(run_.name(begin));
       each != loose.end() && each->first <= run_.name(end - 1);) {
    if (run_.place_of(each->first)) {
      state_->erase(loose_name(each->first));
      each = loose.erase(each);
    } else {
      ++each;
    }
  }
  return end;
}

void paged_folder::flush() {
  write_run();
  // Assigning an empty one would keep the buffer.
  const entry_list freed{std::move(run_)};
  run_ = {};
  ahead_.reset();
  found_.reset();
  pages_.rest();
}

keyed_state::page paged_folder::read(const std::string& prefix, const std::string& from,
                                     std::size_t limit) {
  write_run();
  auto loose = read_loose(prefix, std::max(prefix, from), limit);
  const auto is_wanted = [&](std::string_view name) {
    return name.starts_with(prefix) && loose.covers(name);
  };
  keyed_state::page result{.next = loose.to};
  std::size_t bytes = 0;
  for (auto next = loose.from; is_wanted(next);) {
    const auto* page = pages_.extent_from(next);
    if (page == nullptr || !is_wanted(std::max(next, page->first)))
      break;
    if (result.entries.size() >= limit || bytes >= max_run_bytes) {
      result.next = next;
      break;
    }
    pages_.visit_page(next, [&](std::string_view name, std::string_view content) {
      if (!is_wanted(name))
        return false;
      result.entries.emplace_hint(result.entries.end(), name, content);
      bytes += content.size();
      return true;
    });
    next = page->last + '\0';
  }
  for (auto& [name, content] : loose.entries)
    if (!result.next || name < *result.next)
      result.entries[name] = std::move(content);
  return result;
}

void paged_folder::write_aside(const state_map& entries) {
  ahead_.reset();
  state_delta changes;
  for (const auto& [name, content] : entries)
    changes.emplace_hint(changes.end(), loose_name(name), content);
  state_->write_aside(changes);
}

void append_ordered(std::string& name, std::string_view bytes) {
  for (auto zero = bytes.find('\0'); zero != std::string_view::npos; zero = bytes.find('\0')) {
    name.append(bytes.substr(0, zero + 1)) += '\1';
    bytes.remove_prefix(zero + 1);
  }
  name.append(bytes).append(2, '\0');
}

} // namespace tailrace
