#pragma once

#include <cstdint>
#include <string_view>

namespace tailrace::mysql {

/// Takes a string with its quotes, a number, or one other character off the front of `json`.
/// @pre It is not empty.
std::string_view take_json_token(std::string_view& json);

/// The scalars that the server prints as strings, and that a literal can express. Bytes from a BIT,
/// BINARY or BLOB column are not among them: they keep that column's type, which no literal has.
enum class json_scalar : std::uint8_t { none, date, time, datetime, bytes };

/// Precedes the base64 of `json_scalar::bytes`.
inline constexpr std::string_view json_bytes_prefix = "\"base64:type15:";

/// The kind of scalar that would print as this token.
json_scalar scalar_printed_as(std::string_view token);

} // namespace tailrace::mysql
