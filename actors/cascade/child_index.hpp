#pragma once

#include "actors/cascade/cells.hpp"
#include "actors/cascade/link_graph.hpp"
#include "state/paged_folder.hpp"

namespace tailrace {

/// The delivered rows of one child table, by the values of each of its links, in keyed state.
/// Text is filed under a coarse form that is equal wherever any collation could find it equal, so
/// a search may also find rows that do not match. Equal rows of a table without a key are counted.
class child_index {
public:
  child_index() = default;

  /// Keeps the columns `kept` of each row, under the name `folder`.
  child_index(keyed_state& state, const std::string& folder, std::vector<link> links,
              std::vector<std::uint16_t> kept);

  /// Changes whenever what was filed before can no longer be read.
  [[nodiscard]] static std::string layout(std::span<const link> links,
                                          std::span<const std::uint16_t> kept);

  /// The columns that are kept; the others are NULL.
  [[nodiscard]] cells kept_of(row_view row) const;

  /// Takes a change, or a row of a copy, as the truth about its key.
  void file(row_view row);

  void add(const cells& row);
  void remove(const cells& row);

  /// As `paged_folder::flush`.
  void flush();

  /// Notes that `row` is probably no longer as it is filed. It stays filed, since later cascades
  /// must find it if it still is, until `file` is called for its key.
  void suspect(const cells& row);

  /// The rows that may refer to `values` through `by`; none if there are more than `limit`.
  [[nodiscard]] std::optional<std::vector<cells>> find(const link& by, const cells& values,
                                                       std::size_t limit);

  /// Where rows that refer to `values` through `by` are filed. @pre No value is NULL.
  [[nodiscard]] std::string drawer(const link& by, const cells& values) const;

  /// The prefixes of all drawers that may hold rows that refer to `values`.
  [[nodiscard]] std::vector<std::string> drawers_to_search(const link& by,
                                                           const cells& values) const;

  /// The prefix of all drawers of the same link as `drawer`.
  [[nodiscard]] static std::string folder_above(const std::string& drawer) {
    return drawer.substr(0, 1);
  }

  /// The drawer of `row` for each link whose columns are not NULL.
  [[nodiscard]] std::vector<std::string> drawers_of(const cells& row) const;

private:
  void settle(const cells& row);
  /// Adds `change` to the number of rows, of a table without a key, that equal `row`.
  void count(const cells& row, std::int64_t change);
  [[nodiscard]] const table_schema& table() const { return *links_.front().child; }
  /// Valid until the next call.
  const std::string& content_of(const cells& row);
  paged_folder& folder_of(std::string_view name) {
    return folders_[static_cast<unsigned char>(name[0])];
  }
  [[nodiscard]] std::string link_folder(const link& by) const;
  [[nodiscard]] std::string name_of(std::string drawer, const cells& row) const;

  /// One for each link, whose place is the first byte of its names.
  std::vector<paged_folder> folders_;
  std::string content_;
  std::vector<link> links_;
  std::vector<std::uint16_t> kept_;
  /// By key. Forgetting some only leaves entries that lead to needless reads.
  std::multimap<std::string, cells> suspects_;
};

} // namespace tailrace
