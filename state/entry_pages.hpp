#pragma once

#include "state/entry_list.hpp"
#include "state/keyed_state.hpp"

namespace tailrace {

/// The pages of a `paged_folder`: compressed lists of neighbouring entries, each filed under its
/// last name. No two overlap. An erased entry leaves a hole, and a page that is half holes is
/// written anew. It holds the page that it has read last, into which its results point.
class entry_pages {
public:
  static constexpr std::size_t page_bytes = std::size_t{16} << 10;

  entry_pages(keyed_state& state, const std::string& folder);

  std::optional<std::string_view> find(std::string_view name);
  void erase(std::string_view name);

  struct extent {
    std::string first;
    std::string last;
  };

  /// That of the first page that does not end before `name`; null if there is none.
  const extent* extent_from(std::string_view name);

  /// Shows the entries of that page from `name` on, until `see` returns false.
  void visit_page(std::string_view name, const state_store::visitor& see);

  /// Makes the changes from `begin` to before `end`.
  /// @pre None lies beyond the `extent_from` the first.
  void merge(const entry_list& changes, std::size_t begin, std::size_t end);

  /// Tells whether `name` lies in the page that it holds.
  [[nodiscard]] bool is_at(std::string_view name) const {
    return held_ && name >= held_->from && name <= held_->names.last;
  }

  /// Frees its memory.
  void rest() { held_.reset(); }

private:
  struct page {
    extent names;
    /// No other page has a name from here to this one's last.
    std::string from;
    /// As it is stored, until it is opened.
    std::string packed;
    entry_list entries;
    /// The 16-bit places of the entries that are erased, and the same by place.
    std::string holes;
    std::vector<bool> is_hole;
  };

  page* page_from(std::string_view name);
  page& opened(page& found) const;
  /// The place of `name` in the page that is then held.
  std::optional<std::size_t> place_of(std::string_view name);
  /// Puts what `changes` make of `old`, which may be null, in its place.
  void rewrite(page* old, const entry_list& changes, std::size_t begin, std::size_t end);
  void write(const entry_list& entries);

  keyed_state* state_;
  std::string pages_;
  std::string holes_;
  std::unique_ptr<page> held_;
  /// No page has a name from here on.
  std::optional<std::string> end_;
  bool has_looked_ = false;
};

} // namespace tailrace
