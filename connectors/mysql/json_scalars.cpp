#include "connectors/mysql/json_scalars.hpp"

#include <algorithm>

namespace tailrace::mysql {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// A zero in `shape` stands for any digit.
bool has_shape(std::string_view token, std::string_view shape) {
  return std::ranges::equal(token, shape, [](char given, char wanted) {
    return wanted == '0' ? is_digit(given) : given == wanted;
  });
}

} // namespace

std::string_view take_json_token(std::string_view& json) {
  std::size_t end = 1;
  if (json[0] == '"') {
    while (end < json.size() && json[end] != '"')
      end += json[end] == '\\' ? 2 : 1;
    ++end;
  } else if (json[0] == '-' || is_digit(json[0])) {
    end = json.find_first_not_of("0123456789.eE+-");
  }
  const auto token = json.substr(0, end);
  json.remove_prefix(token.size());
  return token;
}

json_scalar scalar_printed_as(std::string_view token) {
  if (has_shape(token, R"("0000-00-00")"))
    return json_scalar::date;
  if (has_shape(token, R"("0000-00-00 00:00:00.000000")"))
    return json_scalar::datetime;
  if (has_shape(token, R"("00:00:00.000000")") || has_shape(token, R"("-00:00:00.000000")"))
    // MySQL 8.4 takes the hours of a TIME that it puts in a document modulo 32.
    return token.substr(token.find(':') - 2, 2) < "32" ? json_scalar::time : json_scalar::none;
  return token.starts_with(json_bytes_prefix) ? json_scalar::bytes : json_scalar::none;
}

} // namespace tailrace::mysql
