#include "connectors/mysql/binlog/table_map.hpp"

#include "messages/failure.hpp"

#include <field_types.h>

namespace tailrace::mysql {
namespace {

using form = column_format::form;
using maybe_format = std::optional<column_format>;

/// VECTOR, which only servers newer than the client library know.
constexpr std::uint8_t vector_type = 242;

maybe_format when(bool fits, form stored, std::size_t size = 0, std::size_t limit = 0) {
  if (!fits || size > 8)
    return std::nullopt;
  return column_format{stored, static_cast<std::uint8_t>(size), static_cast<std::uint32_t>(limit)};
}

maybe_format integer_format(const column_type& type, std::string_view name, form stored,
                            std::size_t size) {
  return when(type.name == name, type.is_unsigned && size < 8 ? form::little_endian : stored, size);
}

maybe_format temporal_format(const column_type& type, type_id id, form stored, std::size_t digits) {
  return when(type.id == id && type.scale == digits && digits <= 6, stored, (digits + 1) / 2);
}

maybe_format bytes_format(const column_type& type, std::size_t length_size) {
  const bool fits =
      type.id == type_id::text || type.id == type_id::binary || type.id == type_id::geometry;
  return when(fits, length_size == 1 ? form::short_bytes : form::bytes, length_size);
}

maybe_format decimal_format(const column_type& type, byte_reader& metadata) {
  const auto precision = metadata.read<std::uint8_t>();
  const auto scale = metadata.read<std::uint8_t>();
  auto format = when(type.id == type_id::decimal && type.length == precision && type.scale == scale,
                     type.holds_bytes() ? form::wide_decimal : form::small_decimal);
  if (format)
    format->decimal = {precision, scale};
  return format;
}

/// CHAR, BINARY, ENUM and SET. The real type's spare bits hold the top of a long CHAR's size.
maybe_format fixed_string_format(const column_type& type, byte_reader& metadata) {
  const auto real_type = metadata.read<std::uint8_t>();
  const std::size_t size = metadata.read<std::uint8_t>() | ((real_type & 0x30U) ^ 0x30U) << 4;
  if (real_type == MYSQL_TYPE_ENUM)
    return when(type.id == type_id::enumeration, form::enumeration, size, type.members.size());
  if (real_type == MYSQL_TYPE_SET)
    return when(type.id == type_id::set, form::little_endian, size);
  if (type.id == type_id::binary)
    return when(size <= 255, form::padded_bytes, 1, size);
  if (const auto spelled = spelled_type_of(type, size); spelled != spelled_type::none)
    return column_format{.stored = form::padded_bytes, .size = 1, .spelled = spelled};
  return bytes_format(type, size > 255 ? 2 : 1);
}

maybe_format format_of(std::uint8_t logged, const column_type& type, byte_reader& metadata) {
  switch (logged) {
  case MYSQL_TYPE_TINY:
    return integer_format(type, "tinyint", form::int8, 1);
  case MYSQL_TYPE_SHORT:
    return integer_format(type, "smallint", form::int16, 2);
  case MYSQL_TYPE_INT24:
    return integer_format(type, "mediumint", form::int24, 3);
  case MYSQL_TYPE_LONG:
    return integer_format(type, "int", form::int32, 4);
  case MYSQL_TYPE_LONGLONG:
    return integer_format(type, "bigint", form::int64, 8);
  case MYSQL_TYPE_FLOAT:
    return when(type.id == type_id::float32, form::float32, metadata.read<std::uint8_t>());
  case MYSQL_TYPE_DOUBLE:
    return when(type.id == type_id::float64, form::int64, metadata.read<std::uint8_t>());
  case MYSQL_TYPE_NEWDECIMAL:
    return decimal_format(type, metadata);
  case MYSQL_TYPE_BIT: {
    const auto odd_bits = metadata.read<std::uint8_t>();
    const auto whole_bytes = metadata.read<std::uint8_t>();
    return when(type.id == type_id::bit, form::bit, whole_bytes + (odd_bits + 7U) / 8);
  }
  case MYSQL_TYPE_YEAR:
    return when(type.id == type_id::year, form::year);
  case MYSQL_TYPE_DATE:
  case MYSQL_TYPE_NEWDATE:
    return when(type.id == type_id::date, form::date);
  case MYSQL_TYPE_TIME2:
    return temporal_format(type, type_id::time, form::time, metadata.read<std::uint8_t>());
  case MYSQL_TYPE_DATETIME2:
    return temporal_format(type, type_id::datetime, form::datetime, metadata.read<std::uint8_t>());
  case MYSQL_TYPE_TIMESTAMP2:
    return temporal_format(type, type_id::timestamp, form::timestamp,
                           metadata.read<std::uint8_t>());
  case MYSQL_TYPE_TIME:
    return temporal_format(type, type_id::time, form::old_time, 0);
  case MYSQL_TYPE_DATETIME:
    return temporal_format(type, type_id::datetime, form::old_datetime, 0);
  case MYSQL_TYPE_TIMESTAMP:
    return temporal_format(type, type_id::timestamp, form::old_timestamp, 0);
  case MYSQL_TYPE_VARCHAR:
    return bytes_format(type, metadata.read<std::uint16_t>() > 255 ? 2 : 1);
  case MYSQL_TYPE_STRING:
    return fixed_string_format(type, metadata);
  case MYSQL_TYPE_BLOB:
  case MYSQL_TYPE_GEOMETRY:
  case vector_type:
    return bytes_format(type, metadata.read<std::uint8_t>());
  case MYSQL_TYPE_JSON:
    return when(type.id == type_id::json, form::json, metadata.read<std::uint8_t>());
  default:
    return std::nullopt;
  }
}

failure mismatch(const table_schema& table, std::string_view cause) {
  return failure{fault::permanent, "the binlog does not match the definition of {}",
                 to_string(table.name)}
      .cause("{}", cause)
      .remedy("if the table was changed with sql_log_bin=0, run with --resnapshot for it");
}

/// 0 for a value that begins with its length.
std::size_t fixed_size(const column_format& format) {
  switch (format.stored) {
  case form::int8:
  case form::year:
    return 1;
  case form::int16:
    return 2;
  case form::int24:
  case form::date:
  case form::old_time:
    return 3;
  case form::int32:
  case form::float32:
  case form::old_timestamp:
    return 4;
  case form::int64:
  case form::old_datetime:
    return 8;
  case form::little_endian:
  case form::enumeration:
  case form::bit:
    return format.size;
  case form::time:
    return 3U + format.size;
  case form::timestamp:
    return 4U + format.size;
  case form::datetime:
    return 5U + format.size;
  case form::small_decimal:
  case form::wide_decimal:
    return format.decimal.stored_size();
  case form::unread_fixed:
    return format.limit;
  case form::short_bytes:
  case form::bytes:
  case form::padded_bytes:
  case form::json:
  case form::unread_sized:
    break;
  }
  return 0;
}

} // namespace

column_format column_format::unread() const {
  const auto bytes = static_cast<std::uint32_t>(fixed_size(*this));
  return {.stored = bytes > 0 ? form::unread_fixed : form::unread_sized,
          .size = size,
          .limit = bytes,
          .is_json = is_json};
}

table_map::table_map(event source) {
  auto body = source.body();
  body.take(8);
  for (auto* part : {&name_.database, &name_.table}) {
    *part = body.take(body.packed());
    body.take(1);
  }
  types_ = body.take(body.packed());
  metadata_ = body.take(body.packed());
}

std::vector<column_format> table_map::formats(const table_schema& table, bool may_hide_key) const {
  const bool has_hidden_key = may_hide_key && table.key_index != "PRIMARY" &&
                              types_.size() == table.columns.size() + 1 &&
                              types_.back() == char{MYSQL_TYPE_LONGLONG};
  if (types_.size() != table.columns.size() && !has_hidden_key)
    throw mismatch(table, fmt::format("it logs {} columns, and the definition has {}",
                                      types_.size(), table.columns.size()));
  byte_reader metadata{metadata_};
  std::vector<column_format> result;
  result.reserve(types_.size());
  for (const auto& column : table.columns) {
    const auto logged = static_cast<std::uint8_t>(types_[result.size()]);
    const auto format = format_of(logged, column.type, metadata);
    if (!format)
      throw mismatch(table, fmt::format("it logs the {} column {} with type code {}",
                                        column.type.name, column.name, logged));
    result.push_back(*format);
    result.back().is_json = format->stored == form::json;
  }
  if (has_hidden_key)
    result.push_back(column_format{.stored = form::int64}.unread());
  return result;
}

} // namespace tailrace::mysql
