#include "connectors/mysql/verify/range_digest.hpp"

#include "connectors/mysql/snapshot/binary_result.hpp"
#include "connectors/mysql/sql_text.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace tailrace::mysql {
namespace {

/// What the server may hold for one digest.
constexpr std::size_t max_joined_bytes = std::size_t{16} << 20;

std::string selected(const column& each) {
  const auto id = each.type.id;
  const bool is_numbered = id == type_id::enumeration || id == type_id::set || id == type_id::bit;
  return is_numbered ? fmt::format("CAST({} AS UNSIGNED)", backticked(each.name))
                     : backticked(each.name);
}

/// Arguments of GROUP_CONCAT that are never NULL, and whose end can be told from their bytes.
std::string joined(const column& each) {
  const auto or_else = [&](const std::string& sql, std::string_view null) {
    return each.nullable || each.generated ? fmt::format("IFNULL({}, '{}')", sql, null) : sql;
  };
  const auto name = selected(each);
  // A point has the bits of its coordinates, of which a FLOAT prints only six digits.
  if (each.type.id == type_id::float32 || each.type.id == type_id::float64)
    return or_else(fmt::format("POINT({}, 0)", name), "N");
  if (each.type.id < type_id::text)
    return or_else(name, "N") + ", ','";
  // UTF-8 has neither byte, and they cost less than a length.
  if (each.type.charset.starts_with("utf8"))
    return (each.nullable || each.generated ? fmt::format("IFNULL(CAST({} AS BINARY), X'FE')", name)
                                            : name) +
           ", X'FF'";
  return fmt::format("{}, ':', {}", or_else(fmt::format("LENGTH({})", name), "N"),
                     or_else(name, ""));
}

/// One hash of the whole range costs far less than one for each row, and unlike a sum of CRCs it
/// is blind to nothing.
std::optional<range_digest> digest_on_server(connection& session, const table_schema& table,
                                             std::span<const std::uint16_t> columns,
                                             std::string_view clauses) {
  // The first argument keeps text from being converted.
  std::string sql = "SELECT COUNT(*), SHA2(GROUP_CONCAT(_binary'' COLLATE `binary`";
  for (const auto column : columns)
    sql += ", " + joined(table.columns[column]);
  try {
    auto rows = session.query(fmt::format("{} SEPARATOR ''), 256) {}", sql, clauses),
                              "hash the rows of " + to_string(table.name));
    range_digest digest{std::stoull(rows.at(0).at(0)), std::move(rows[0].at(1))};
    // A result that is cut, or a value that is too long, only raises a warning.
    if (mysql_warning_count(session.handle()) > 0 || (digest.rows > 0 && digest.hash.empty()))
      return std::nullopt;
    return digest;
  } catch (const server_error& error) {
    // Such as a function that this server lacks. Any other fault shows when the rows are read.
    if (error.kind() == fault::passing)
      throw;
    return std::nullopt;
  }
}

/// The bytes of a value in the binary protocol; 0 if its length precedes it.
std::uint8_t width_of(enum_field_types type) {
  switch (type) {
  case MYSQL_TYPE_TINY:
    return 1;
  case MYSQL_TYPE_SHORT:
  case MYSQL_TYPE_YEAR:
    return 2;
  case MYSQL_TYPE_INT24:
  case MYSQL_TYPE_LONG:
  case MYSQL_TYPE_FLOAT:
    return 4;
  case MYSQL_TYPE_LONGLONG:
  case MYSQL_TYPE_DOUBLE:
    return 8;
  default:
    return 0;
  }
}

/// Hashes each row as it arrives, with no value converted.
range_digest digest_streamed(connection& session, const table_schema& table,
                             std::span<const std::uint16_t> columns, std::string_view clauses) {
  std::vector<std::string> list;
  for (const auto column : columns)
    list.push_back(selected(table.columns[column]));
  binary_result result{session, fmt::format("SELECT {} {}", fmt::join(list, ", "), clauses),
                       "read " + to_string(table.name)};
  std::vector<std::uint8_t> widths;
  for (const auto& each : result.columns())
    widths.push_back(width_of(each.type));
  range_digest digest;
  XXH128_hash_t sum{};
  while (const auto row = result.next()) {
    const auto hash = XXH3_128bits(row->message.data(), row->message.size());
    sum = {sum.low64 + hash.low64, sum.high64 + hash.high64};
    ++digest.rows;
  }
  digest.hash = fmt::format("{:x} {:x} {}", sum.low64, sum.high64, fmt::join(widths, ""));
  return digest;
}

} // namespace

void set_up_for_digests(connection& session) {
  session.query(fmt::format("SET group_concat_max_len = {}", max_joined_bytes),
                "set up the session");
}

std::optional<range_digest> digest_rows(connection& session, const table_schema& table,
                                        std::span<const std::uint16_t> columns,
                                        std::string_view clauses, digest_way way) {
  return way == digest_way::on_server ? digest_on_server(session, table, columns, clauses)
                                      : digest_streamed(session, table, columns, clauses);
}

} // namespace tailrace::mysql
