#pragma once

#include "messages/protocols.hpp"

#include <unordered_set>

namespace tailrace {

// Between processes, rows name their tables by number. So a definition crosses an edge once between
// two barriers, with the first rows that need it, and the receiver keeps it until it may come
// again.

/// The sending end of one edge.
class table_introducer {
public:
  void introduce(delivery& next) {
    if (std::holds_alternative<barrier_ref>(next.content))
      known_.clear();
    const auto add = [&](const table_ref& table) {
      if (known_.insert(table).second)
        next.new_tables.push_back(table);
    };
    if (const auto* chunk = chunk_of(next.content))
      add(chunk->table);
    if (const auto rows = rows_of(next.content))
      std::ranges::for_each(rows->tables, add);
  }

private:
  std::unordered_set<table_ref> known_;
};

/// The receiving end. It keeps tables for one barrier more, so that they keep their addresses.
class table_keeper {
public:
  void keep(const delivery& next) {
    if (std::holds_alternative<barrier_ref>(next.content))
      former_ = std::exchange(current_, {});
    current_.insert(current_.end(), next.new_tables.begin(), next.new_tables.end());
  }

private:
  std::vector<table_ref> current_;
  std::vector<table_ref> former_;
};

} // namespace tailrace
