#pragma once

#include "actors/operators/row_layouts.hpp"
#include "state/paged_folder.hpp"

namespace tailrace {

/// The rows that have one key at one time, from the latest to the oldest, in keyed state. They are
/// a list that is linked by the hashes of their values or by their holders, so that a change costs
/// the same however many there are.
class key_rivals {
public:
  explicit key_rivals(row_layouts& layouts) : layouts_(layouts) {}

  /// Turns to the key of `row`. `folder` stands for the table, and both must last until `save`.
  void open(paged_folder& folder, const table_ref& table, row_view row);

  /// The latest, in the table's present form. It points into `room`.
  std::optional<row_view> shown(std::string& room);

  void add(row_view row);

  /// Takes out one row with the holder of `row`, or else with its values, if there is one.
  void remove(row_view row);

  /// Stores the changes to the latest.
  void save();

private:
  struct node {
    /// 0 stands for none.
    std::uint64_t hash = 0;
    std::uint64_t newer = 0;
    std::uint64_t older = 0;
    std::uint32_t count = 1;
    std::string row;
  };

  [[nodiscard]] std::string name_of(std::uint64_t hash) const;
  [[nodiscard]] std::optional<node> read(const std::string& name) const;
  [[nodiscard]] std::optional<node> find(std::uint64_t hash) const;
  [[nodiscard]] std::optional<node> find_converted(row_view row);
  void write(const std::string& name, const node& each);
  void update(node each);
  void unlink(const node& each);

  row_layouts& layouts_;
  paged_folder* folder_ = nullptr;
  const table_ref* table_ = nullptr;
  std::string name_;
  std::optional<node> latest_;
  bool was_stored_ = false;
  /// These two only save allocations.
  std::string content_;
  std::string spare_row_;
};

} // namespace tailrace
