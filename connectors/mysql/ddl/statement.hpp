#pragma once

#include "messages/schema.hpp"

#include <functional>
#include <string_view>

namespace tailrace::mysql {

/// The settings of the session that ran a logged statement.
struct statement_context {
  /// The default database; may be empty.
  std::string database;
  /// MySQL's bit mask.
  std::uint64_t sql_mode = 0;
  /// As in a versioned comment: 80402 for 8.4.2, 101106 for MariaDB 10.11.6. With 0, every
  /// versioned comment applies and no version's habits do, as befits SHOW CREATE TABLE.
  std::uint32_t server_version = 0;
  bool mariadb = false;
  /// True unless the server's `lower_case_table_names` is 0. Names then come out in lower case.
  bool lower_case_table_names = false;
  bool explicit_defaults_for_timestamp = true;
  /// The client wrote it in another character set than UTF-8, and not in ASCII alone.
  bool is_transcoded = false;
  /// The client's character set, which a cast to CHAR gives its result, is utf8mb4.
  bool is_utf8mb4 = true;
  /// Empty for the default of the server's version.
  std::string default_collation_for_utf8mb4;
  /// The default collation of a database, or nothing if it is not known.
  std::function<std::string(const std::string& database)> database_collation;
  /// Seconds east of UTC in the session's zone when its clocks read "YYYY-MM-DD hh:mm:ss", if that
  /// is known. Asked only for a constant default of a TIMESTAMP column.
  std::function<std::optional<std::int32_t>(const std::string& local_time)> utc_offset;

  /// Tells whether the server is MySQL, of `version` or later.
  [[nodiscard]] bool mysql_since(std::uint32_t version) const {
    return !mariadb && server_version >= version;
  }

  /// Tells whether the server is MySQL, and known to be older than `version`.
  [[nodiscard]] bool mysql_before(std::uint32_t version) const {
    return !mariadb && server_version != 0 && server_version < version;
  }
};

enum class statement_kind {
  begin,
  commit,
  rollback,
  savepoint,
  rollback_to_savepoint,
  xa_start,
  xa_end,
  xa_commit,
  xa_rollback,
  /// Creates, alters, renames, truncates or drops base tables or their indexes.
  table_ddl,
  drop_database,
  /// Changes rows, and was logged as text rather than as row events.
  row_change,
  /// Leaves the definitions and rows of all base tables as they are.
  other,
};

struct statement_summary {
  statement_kind kind = statement_kind::other;
  /// For `table_ddl`, each table whose definition, name or rows it changes, under old and new
  /// names. For `row_change`, each table that it may write; empty if that cannot be told.
  std::vector<table_name> tables;
  /// The savepoint in lower case, the XA id as logged, or the dropped database.
  std::string name;
};

/// Tells what a statement from the binlog, in UTF-8, is about. Reads no further than it must, so
/// that syntax it does not know never matters on a table that is not captured.
statement_summary summarize(std::string_view statement, const statement_context& context);

} // namespace tailrace::mysql
