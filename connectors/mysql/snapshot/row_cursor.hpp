#pragma once

#include "connectors/mysql/snapshot/binary_result.hpp"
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
  /// How a column's values arrive, and what becomes of them.
  enum class form : std::uint8_t;

  /// Nothing if the server no longer has the column with such a type.
  [[nodiscard]] std::optional<form> form_of(const column_type& type,
                                            binary_result::column arriving) const;

  table_ref table_;
  json_reading json_;
  binary_result result_;
  std::vector<form> forms_;
  bool needs_marks_ = false;
};

} // namespace tailrace::mysql
