#include "connectors/mysql/sink/row_fingerprint.hpp"

#include "connectors/mysql/sink/row_encoding.hpp"
#include "connectors/mysql/sink/stored_text.hpp"
#include "connectors/mysql/sql_text.hpp"

#include <boost/algorithm/hex.hpp>
#include <openssl/sha.h>

#include <cmath>

namespace tailrace::mysql {
namespace {

// Each value is spelled without commas, by the server in `spelling` and by us in `append_spelled`.

constexpr double mantissa_scale = 0x1p52;

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  std::string digits;
  boost::algorithm::hex_lower(digest, std::back_inserter(digits));
  return digits;
}

/// Such values may be too long for the server to join with others.
bool is_long(const column_type& type) {
  return type.length == 0 || (type.id != type_id::text && type.id != type_id::binary);
}

std::string bytes_spelling(const column_type& type, std::string_view bytes) {
  return is_long(type) ? fmt::format("SHA2({}, 256)", bytes) : fmt::format("HEX({})", bytes);
}

/// Exponent and mantissa, since servers differ in the digits that they print.
std::string float_spelling(std::string_view name) {
  const auto near = fmt::format("LEAST(ROUND(LOG2(ABS({}))), 1023)", name);
  const auto exponent = fmt::format("({0} - (POW(2, {0}) > ABS({1})))", near, name);
  return fmt::format("IF({0} = 0, IF(ATAN2({0}, -1) < 0, '-0', '0'), CONCAT(CAST({1} AS SIGNED), "
                     "'p', CAST({0} / POW(2, {1}) * {2:.0f} AS SIGNED)))",
                     name, exponent, mantissa_scale);
}

/// The source's bit mask, whatever order the target gives the members.
std::string set_spelling(std::string_view name, const column_type& type) {
  std::string mask = "0";
  for (std::size_t i = 0; i < type.members.size(); ++i)
    mask +=
        fmt::format(" | (FIND_IN_SET({}, {}) > 0) << {}", text_literal(type.members[i]), name, i);
  return mask;
}

std::string spelling(const target_column& plan, const column_type& type) {
  const auto& name = plan.name;
  const auto as_utf8 = fmt::format("CONVERT({} USING utf8mb4)", name);
  if (plan.is_rewritten)
    return fmt::format("SHA2({}, 256)", as_utf8);
  if (plan.by_number)
    return fmt::format("CAST({} AS UNSIGNED)", name);
  switch (type.id) {
  case type_id::integer:
  case type_id::bit:
  case type_id::year:
    return fmt::format("CAST({} AS DECIMAL(20, 0))", name);
  case type_id::decimal:
    return fmt::format("CAST({} AS DECIMAL(65, {}))", name, type.scale);
  case type_id::float32:
  case type_id::float64:
    return float_spelling(name);
  case type_id::time:
    return fmt::format("CAST({} AS TIME({}))", name, type.scale);
  case type_id::date:
  case type_id::datetime:
  case type_id::timestamp: {
    byte_buffer zero;
    append_text(zero, type, {});
    return fmt::format("LEFT({}, {})", as_utf8, zero.size());
  }
  case type_id::set:
    return set_spelling(name, type);
  case type_id::enumeration:
  case type_id::json:
    return bytes_spelling(type, as_utf8);
  default:
    // Text that was converted on its way in is converted back.
    return bytes_spelling(type, type.id == type_id::text ? plan.prefix + name + plan.suffix : name);
  }
}

void append_spelled(byte_buffer& out, const target_column& plan, const column_type& type,
                    value value) {
  const auto to = fmt::appender(out);
  if (type.id == type_id::float32 || type.id == type_id::float64) {
    const auto number = value.as_double();
    if (number == 0)
      append(out, std::signbit(number) ? "-0" : "0");
    else
      fmt::format_to(to, "{}p{:.0f}", std::ilogb(number),
                     std::scalbn(number, -std::ilogb(number)) * mantissa_scale);
  } else if (type.id == type_id::year || type.id == type_id::set ||
             (type.id == type_id::enumeration && plan.by_number)) {
    fmt::format_to(to, "{}", value.bits);
  } else if (type.id == type_id::enumeration) {
    append(out, sha256(value.bits == 0 ? "" : type.members.at(value.bits - 1)));
  } else if (type.id < type_id::text) {
    append_text(out, type, value);
  } else if (type.id == type_id::json) {
    byte_buffer text;
    append_utf8_text(text, type, value);
    append(out, sha256(view(text)));
  } else if (is_long(type)) {
    append(out, sha256(value.bytes));
  } else {
    boost::algorithm::hex(value.bytes, std::back_inserter(out));
  }
}

} // namespace

std::string fingerprint_expression(const target_table& table) {
  std::string sql = "CAST(SHA2(CONCAT_WS(','";
  for (const auto& plan : table.columns)
    sql += fmt::format(", IF({} <=> NULL, 'null', CONCAT({}))", plan.name,
                       spelling(plan, table.source->columns[plan.source].type));
  return sql + (table.columns.empty() ? ", ''" : "") + "), 256) AS BINARY)";
}

std::string fingerprint_of(connection& session, const target_table& table, row_view row) {
  byte_buffer spelled;
  std::string_view separator;
  for (const auto& plan : table.columns) {
    const auto& type = table.source->columns[plan.source].type;
    append(spelled, std::exchange(separator, ","));
    if (row.is_null(plan.source))
      append(spelled, "null");
    else if (plan.is_rewritten)
      append(spelled, sha256(stored_text(session, table, plan, row)));
    else
      append_spelled(spelled, plan, type, row.get(plan.source, type));
  }
  return sha256(view(spelled));
}

} // namespace tailrace::mysql
