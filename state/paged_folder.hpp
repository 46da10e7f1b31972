#pragma once

#include "state/entry_pages.hpp"

namespace tailrace {

/// A folder of keyed state for very many entries, which often come in the order of their names, as
/// the rows of a copy do. The store then takes one write for a whole page of them, and no read for
/// each. An entry that comes out of order is stored *loose*, by itself, and hides what a page has
/// under its name. docs/state.md has the stored form.
///
/// Names are relative to the folder, and none ends in a slash. At most one object may use a folder.
class paged_folder {
public:
  /// `state` must outlive it. It is erased by `keyed_state::discard` of `folder`.
  paged_folder(keyed_state& state, const std::string& folder);

  /// The result is valid until the next call, and must not be given to `put`.
  std::optional<std::string_view> find(std::string_view name);

  void put(std::string_view name, std::string_view content) { change(name, content); }
  void erase(std::string_view name) { change(name, std::nullopt); }

  /// Hands the changes to the keyed state, which must happen before that is sealed, and frees the
  /// memory.
  void flush();

  /// About `limit` entries that start with `prefix`, from the name `from` on; fewer if they are
  /// large.
  keyed_state::page read(const std::string& prefix, const std::string& from, std::size_t limit);

  /// As `keyed_state::write_aside`.
  void write_aside(const state_map& entries);

private:
  /// All loose entries from `from` to before `to`.
  struct stretch {
    std::string from;
    std::optional<std::string> to;
    std::map<std::string, std::string, std::less<>> entries;

    [[nodiscard]] bool covers(std::string_view name) const {
      return name >= from && (!to || name < *to);
    }
  };

  [[nodiscard]] std::string loose_name(std::string_view name) const;
  [[nodiscard]] stretch read_loose(const std::string& prefix, std::string_view from,
                                   std::size_t limit) const;
  [[nodiscard]] bool is_ahead(std::string_view name) const;
  stretch& read_ahead(std::string_view name);
  std::optional<std::string_view> find_loose(std::string_view name);
  void change(std::string_view name, std::optional<std::string_view> content);
  void change_alone(std::string_view name, std::optional<std::string_view> content);
  void write_run();
  std::size_t write_page_from(std::size_t begin);

  keyed_state* state_;
  std::string loose_;
  entry_pages pages_;
  /// The latest changes, as long as their names rise.
  entry_list run_;
  std::optional<stretch> ahead_;
  std::optional<std::string> found_;
  std::string asked_;
  /// Grows while the names asked for rise, and faster where reading ahead has paid.
  std::size_t streak_ = 0;
};

/// Appends `bytes` so that names lie in the order of those: each zero is followed by a one, and two
/// zeros end them.
void append_ordered(std::string& name, std::string_view bytes);

} // namespace tailrace
