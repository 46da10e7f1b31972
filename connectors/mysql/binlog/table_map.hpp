#pragma once

#include "connectors/mysql/binlog/binary_json.hpp"
#include "connectors/mysql/binlog/event.hpp"
#include "connectors/mysql/binlog/packed_decimal.hpp"
#include "connectors/mysql/binlog/spelled_types.hpp"

namespace tailrace::mysql {

/// How a column's values are stored in row events.
struct column_format {
  enum class form : std::uint8_t {
    int8,
    int16,
    int24,
    int32,
    int64,
    /// Unsigned integers and SET, in `size` bytes.
    little_endian,
    enumeration,
    float32,
    bit,
    year,
    date,
    time,
    datetime,
    timestamp,
    old_time,
    old_datetime,
    old_timestamp,
    small_decimal,
    wide_decimal,
    /// Bytes after a length of one byte, or of `size` bytes.
    short_bytes,
    bytes,
    /// BINARY or a `spelled` type, whose trailing zeros the log omits.
    padded_bytes,
    json,
    /// Not read, and NULL: `limit` bytes, or bytes after a length of `size` bytes.
    unread_fixed,
    unread_sized,
  };

  form stored = form::int64;
  /// Bytes of the value, of its length, or of its fraction of a second, as `stored` needs.
  std::uint8_t size = 0;
  /// The width of a BINARY, or the number of an ENUM's members.
  std::uint32_t limit = 0;
  spelled_type spelled = spelled_type::none;
  packed_decimal decimal;
  json_spelling spelling;
  /// Also if it is not read.
  bool is_json = false;

  /// The format that passes over such values.
  [[nodiscard]] column_format unread() const;
};

/// The event that precedes a table's row events and says how its columns are stored.
class table_map {
public:
  /// Keeps pointing into `source`.
  explicit table_map(event source);

  [[nodiscard]] const table_name& name() const { return name_; }

  /// Throws a permanent `failure` if the logged columns are not those of `table`. If that may have
  /// a hidden key and the log has it, there is one more format than it has columns.
  [[nodiscard]] std::vector<column_format> formats(const table_schema& table,
                                                   bool may_hide_key) const;

private:
  table_name name_;
  std::string_view types_;
  std::string_view metadata_;
};

/// The number by which a table map and its row events name their table.
inline std::uint64_t logged_table_number(event source) {
  return source.body().little_endian(6);
}

} // namespace tailrace::mysql
