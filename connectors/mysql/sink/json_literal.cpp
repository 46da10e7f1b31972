#include "connectors/mysql/sink/json_literal.hpp"

#include "connectors/flink/strings.hpp"
#include "connectors/mysql/binlog/binary_json.hpp"
#include "connectors/mysql/json_scalars.hpp"
#include "connectors/mysql/sql_text.hpp"
#include "messages/json_marks.hpp"

#include <boost/algorithm/string/erase.hpp>

#include <charconv>

namespace tailrace::mysql {
namespace {

bool is_number(std::string_view token) {
  return token[0] == '-' || (token[0] >= '0' && token[0] <= '9');
}

template <class T>
bool parses_as(std::string_view token, T& number) {
  const auto [end, error] = std::from_chars(token.begin(), token.end(), number);
  return error == std::errc{} && end == token.end();
}

bool is_integer(std::string_view token) {
  std::int64_t negative = 0;
  std::uint64_t positive = 0;
  return parses_as(token, negative) || parses_as(token, positive);
}

/// A number that is not spelled as the server spells a double was a DECIMAL.
bool is_double(std::string_view token) {
  double number = 0;
  byte_buffer spelled;
  if (parses_as(token, number))
    append_json_double(spelled, number);
  return view(spelled) == token;
}

/// Up to 15 digits and their power of ten are exact doubles, so one division rounds correctly.
bool is_short_double(std::string_view token) {
  const auto point = token.find('.');
  return token.size() <= 16 && point != std::string_view::npos &&
         token.find_first_of("eE") == std::string_view::npos &&
         (token.back() != '0' || point + 2 == token.size());
}

void append_string(byte_buffer& out, std::string_view token) {
  if (token.find_first_of("\\'") == std::string_view::npos)
    fmt::format_to(fmt::appender(out), "'{}'", token.substr(1, token.size() - 2));
  else
    fmt::format_to(fmt::appender(out), "JSON_UNQUOTE({})", text_literal(token));
}

void append_scalar(byte_buffer& out, std::string_view token) {
  const auto kind = scalar_printed_as(token);
  if (kind == json_scalar::bytes) {
    token.remove_prefix(json_bytes_prefix.size());
    token.remove_suffix(1);
    std::string digits{token};
    boost::erase_all(digits, "\\n");
    byte_buffer bytes;
    flink::append_from_base64(bytes, digits);
    append_literal(out, {.id = type_id::binary}, {.bytes = view(bytes)});
    return;
  }
  append(out, kind == json_scalar::date       ? "DATE"
              : kind == json_scalar::time     ? "TIME"
              : kind == json_scalar::datetime ? "TIMESTAMP"
                                              : "");
  append_string(out, token);
}

} // namespace

bool survives_parsing(std::string_view json) {
  if (has_json_marks(json))
    return false;
  while (!json.empty())
    if (const auto token = take_json_token(json);
        is_number(token) && !is_short_double(token) && !is_integer(token))
      return false;
  return true;
}

void append_json_expression(byte_buffer& out, std::string_view json) {
  append(out, "CAST(");
  while (!json.empty()) {
    const auto token = take_json_token(json);
    switch (token[0]) {
    case '{':
      append(out, "JSON_OBJECT(");
      break;
    case '[':
      append(out, "JSON_ARRAY(");
      break;
    case '}':
    case ']':
      append(out, ")");
      break;
    case ':':
      append(out, ",");
      break;
    case json_scalar_mark:
      if (!json.empty())
        append_scalar(out, take_json_token(json));
      break;
    case '"':
      append_string(out, token);
      break;
    default:
      // Commas, numbers and the letters of true, false and null mean the same in SQL.
      append(out, token);
      if (is_number(token) && token.find('e') == std::string_view::npos && is_double(token))
        append(out, "e0");
    }
  }
  append(out, " AS JSON)");
}

} // namespace tailrace::mysql
