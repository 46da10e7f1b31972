#pragma once

#include "connectors/mysql/binlog/partial_rows.hpp"
#include "connectors/mysql/binlog/table_map.hpp"

#include <mutex>

namespace tailrace::mysql {

/// Decodes the row events that follow one table map. Immutable, so any thread may use it.
class row_decoder {
public:
  struct habits {
    json_spelling spelling;
    /// See `log_rules::has_hidden_keys`.
    bool may_hide_key = false;
    /// For each column, whether it is read; empty for all.
    std::vector<bool> columns;
  };

  /// Throws a permanent `failure` if `map` does not describe `table`.
  row_decoder(table_ref table, const table_map& map, const habits& given);

  /// Adds the changes in a write, update or delete event to `out`. `origin` is the encoded one of
  /// its first row, or empty.
  void decode(event rows, std::string_view origin, batch_builder& out) const;

private:
  void decode_image(byte_reader& in, row_header header, std::string_view origin,
                    batch_builder& out) const;

  /// `logged` has a bit for each column that the image holds, and `differences` one for each JSON
  /// column of the table that it holds as a difference from `before`. The image is kept in
  /// `scratch`.
  partial_image decode_partial(byte_reader& in, std::string_view logged,
                               std::string_view differences, const partial_image* before,
                               batch_builder& scratch) const;
  void decode_partial_rows(event_type type, row_header header, byte_reader in,
                           std::array<std::string_view, 2> logged, std::string_view origin,
                           batch_builder& out) const;

  /// What an insert leaves out. Worked out on first use, since most logs have no partial images.
  const partial_image& defaults() const;

  table_ref table_;
  std::vector<column_format> formats_;
  /// More than there are formats if a hidden key ends each row.
  std::size_t logged_columns_;
  mutable std::once_flag has_defaults_;
  mutable batch_ref default_values_;
  mutable partial_image defaults_;
};

} // namespace tailrace::mysql
