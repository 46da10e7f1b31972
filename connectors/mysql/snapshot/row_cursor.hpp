#pragma once

#include "connectors/mysql/prepared_statement.hpp"
#include "messages/batch_builder.hpp"

namespace tailrace::mysql {

/// Makes text arrive in its column's own character set, and whole keys count in sorting.
void set_up_for_cursors(connection& session);

/// What a cursor does about the scalars in JSON documents that print as strings.
enum class json_reading : std::uint8_t {
  as_text,
  /// As text, but see `row_cursor::needs_marks`.
  watchful,
  /// Gives them their `json_scalar_mark`, for which the server reads each document three times.
  marked,
};

/// Runs a SELECT over the binary protocol, which alone returns floats exactly, and turns its
/// rows into ours as they arrive.
class row_cursor {
public:
  /// Selects the columns of `table`, with `clauses` after them. Unless `wanted` is empty, those
  /// that it does not mark read as NULL. @pre The session's `character_set_results` is NULL.
  row_cursor(connection& session, table_ref table, std::string_view clauses,
             const std::vector<bool>& wanted, json_reading json = json_reading::as_text);

  /// With `key_only`, all but the key reads as NULL.
  row_cursor(connection& session, const table_ref& table, std::string_view clauses,
             bool key_only = false);

  /// Adds the next row to `out`, as a change of kind `read`. Tells whether there was one.
  bool next(batch_builder& out);

  /// Tells whether a `watchful` cursor has met a document that a `marked` one might show otherwise.
  [[nodiscard]] bool needs_marks() const { return needs_marks_; }

private:
  /// Where the client library puts one column.
  struct cell {
    const column_type* type = nullptr;
    union {
      std::uint64_t bits;
      MYSQL_TIME time;
    } fixed{};
    std::string bytes;
    unsigned long size = 0;
    bool is_null = false;
    /// The cell with the answer of `json_probe_of`; 0 for none.
    std::size_t probe = 0;
  };

  void store(std::size_t column, row_writer& row);
  void store_document(std::size_t column, row_writer& row);
  void fetch_whole(std::size_t column, char* into);

  /// `room` holds them if the cell cannot.
  std::string_view bytes_of(std::size_t column, byte_buffer& room);

  table_ref table_;
  json_reading json_;
  prepared_statement statement_;
  /// One for each column, then one for each probe.
  std::vector<cell> cells_;
  bool needs_marks_ = false;
  byte_buffer document_;
};

} // namespace tailrace::mysql
