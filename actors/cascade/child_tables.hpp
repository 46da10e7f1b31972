#pragma once

#include "actors/cascade/child_index.hpp"

namespace tailrace {

/// The tables that have links to parents, each with its index and what is known about that.
class child_tables {
public:
  struct child {
    child_index index;
    /// The index has every row of the table.
    bool is_complete = false;
    /// Its older rows are not for the sink. They are being read for the index alone.
    bool is_uncopied = false;
    /// A cascade may have passed some of its rows by; it is to be copied again.
    bool needs_copy = false;
    /// Some row was logged in part, and the index lacks its links until it is read.
    bool is_blurred = false;
    std::uint64_t generation = 0;
    std::string layout;
  };

  /// With `keeps_whole_rows`, indexes hold all columns; otherwise only the linked ones, unless
  /// the table has no key.
  child_tables(keyed_state& state, bool keeps_whole_rows, const state_map& restored);

  /// Follows the tables as they are now. Returns the children that start a new, empty index.
  std::vector<table_id> update(const std::map<table_id, table_ref>& tables);

  /// Brings the indexes up to date with rows that are delivered. `rows` may be null.
  void file(const batch_ref& rows);

  /// A row that is logged in part is not delivered, so it is filed under what it shows.
  void file_partial(const table_schema& table, row_view row);

  /// Empties a table's index. Does nothing unless it is a child.
  void clear(table_id id);

  [[nodiscard]] const link_graph& graph() const { return graph_; }
  [[nodiscard]] std::map<table_id, child>& all() { return children_; }
  [[nodiscard]] const std::map<table_id, child>& all() const { return children_; }

  /// Null if the table has no links to parents.
  child* find(table_id id);

  /// Tells whether a table between `id` and its farthest ancestors lacks rows in its index, so that
  /// cascades would not get through to `id`. Tables on a cycle with it do not count.
  [[nodiscard]] bool awaits_ancestors(table_id id) const;

  /// Flushes the indexes, and adds what else changed in the stored state since the last call.
  void save(state_delta& changes);

private:
  void flush();
  void open_index(table_id id, child& entry);
  void start_generation(table_id id, child& entry);
  [[nodiscard]] std::vector<std::uint16_t> kept_columns(const table_schema& table) const;

  keyed_state& state_;
  bool keeps_whole_rows_;
  link_graph graph_;
  std::map<table_id, child> children_;
  state_map stored_;
  std::uint64_t last_generation_ = 0;
};

} // namespace tailrace
