#include "state/keyed_state.hpp"

#include <boost/range/iterator_range_core.hpp>

#include <utility>

namespace tailrace {
namespace {

/// Bounds a page of large entries.
constexpr std::size_t max_page_bytes = std::size_t{1} << 20;

/// Walks through the changes that start with a prefix, of which the newer hide the older.
class change_cursor {
public:
  change_cursor(const state_delta& newer, const state_delta& older, const std::string& prefix,
                const std::string& from)
      : prefix_(prefix), newer_(newer.lower_bound(from), newer.end()),
        older_(older.lower_bound(from), older.end()) {}

  /// Takes the next, unless there is none or it lies beyond `last`.
  const state_delta::value_type* take(std::optional<std::string_view> last) {
    const bool is_older =
        newer_.empty() || (!older_.empty() && older_.front().first < newer_.front().first);
    auto& source = is_older ? older_ : newer_;
    if (source.empty())
      return nullptr;
    const auto& change = source.front();
    if (!change.first.starts_with(prefix_) || (last && change.first > *last))
      return nullptr;
    for (auto* each : {&newer_, &older_})
      if (!each->empty() && each->front().first == change.first)
        each->advance_begin(1);
    return &change;
  }

private:
  std::string_view prefix_;
  boost::iterator_range<state_delta::const_iterator> newer_, older_;
};

} // namespace

void keyed_state::change(std::string name, std::optional<std::string> content) {
  constexpr std::size_t node_bytes = 128;
  const auto size_of = [](const auto& held) { return held ? held->size() : 0; };
  const auto entries = open_.size();
  const auto entry = open_.try_emplace(open_.end(), std::move(name));
  open_bytes_ += size_of(content) + (open_.size() > entries ? node_bytes + entry->first.size() : 0);
  // The old content goes with the argument; an assignment might keep its room.
  entry->second.swap(content);
  open_bytes_ -= size_of(content);
}

std::optional<std::string> keyed_state::get(const std::string& name) const {
  for (const auto* changes : {&open_, sealed_.get()})
    if (const auto found = changes->find(name); found != changes->end())
      return found->second;
  return store_.get(operator_id_, name);
}

void keyed_state::discard(const std::string& folder) {
  for (auto each = open_.lower_bound(folder);
       each != open_.end() && each->first.starts_with(folder);)
    each = open_.erase(each);
  erase(folder);
}

std::optional<state_map> keyed_state::scan(const std::string& prefix, std::size_t limit) const {
  state_map entries;
  for (std::optional<std::string> next = prefix; next && entries.size() <= limit;) {
    auto found = read_page(prefix, *next, std::min(limit - entries.size(), SIZE_MAX - 1) + 1);
    entries.merge(found.entries);
    next = std::move(found.next);
  }
  return entries.size() > limit ? std::nullopt : std::optional{std::move(entries)};
}

keyed_state::page keyed_state::read_page(const std::string& prefix, const std::string& from,
                                         std::size_t limit) const {
  page result;
  std::size_t bytes = 0;
  const auto add = [&](std::string_view name, std::string_view content) {
    result.entries.emplace_hint(result.entries.end(), name, content);
    bytes += content.size();
    if (result.entries.size() == limit || bytes >= max_page_bytes)
      result.next = std::string{name} + '\0';
  };
  change_cursor changes{open_, *sealed_, prefix, std::max(prefix, from)};
  // Tells whether `last` is among them.
  const auto add_changes_through = [&](std::optional<std::string_view> last) {
    while (const auto* change = result.next ? nullptr : changes.take(last)) {
      if (const auto& [name, content] = *change; content)
        add(name, *content);
      if (change->first == last)
        return true;
    }
    return false;
  };
  store_.visit(
      operator_id_, prefix,
      [&](std::string_view name, std::string_view content) {
        if (!add_changes_through(name) && !result.next)
          add(name, content);
        return !result.next;
      },
      from);
  add_changes_through(std::nullopt);
  return result;
}

void keyed_state::release() {
  if (!sealed_->empty())
    store_.note_stored(operator_id_, *std::exchange(sealed_, std::make_shared<state_delta>()));
}

sealed_state keyed_state::seal() {
  release();
  open_bytes_ = 0;
  sealed_ = std::make_shared<const state_delta>(std::exchange(open_, {}));
  return {operator_id_, sealed_};
}

} // namespace tailrace
