#pragma once

#include "connectors/mysql/binlog/log_piece.hpp"
#include "connectors/mysql/connection.hpp"

#include <span>

namespace tailrace::mysql {

/// The server's MERGE tables at the stream's position, each with the MyISAM tables behind it. A
/// write through one is logged under its name alone, and does not say which of those it changed.
class merge_tables {
public:
  /// What it learns goes to `changes`. The references must outlive it.
  merge_tables(lazy_connection& session, const state_map& restored, state_delta& changes);

  /// The job reads `table`. The first one that is MyISAM makes it ask the server for the MERGE
  /// tables that are older than the job.
  void watch(const table_schema& table);

  /// Follows DDL on any table. Returns the tables whose rows it removes through a MERGE table.
  std::span<const table_name> follow(const logged_statement& statement);

  /// Empty unless `name` is a MERGE table.
  [[nodiscard]] std::span<const table_name> parts_of(const table_name& name) const;

private:
  using parts = std::vector<table_name>;

  void put(const table_name& name, parts behind);
  void rename(const table_name& from, const table_name& to);

  lazy_connection& session_;
  state_delta& changes_;
  std::map<table_name, parts> tables_;
  bool has_asked_ = false;
};

} // namespace tailrace::mysql
