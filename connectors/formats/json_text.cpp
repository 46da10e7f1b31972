#include "connectors/formats/json_text.hpp"

#include "connectors/flink/nested.hpp"
#include "connectors/flink/strings.hpp"

#include <boost/locale/utf.hpp>

namespace tailrace::formats {
namespace {

namespace utf = boost::locale::utf;

char* put_escape(char* to, std::uint32_t unit) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  *to++ = '\\';
  *to++ = 'u';
  for (const int shift : {12, 8, 4, 0})
    *to++ = digits[unit >> shift & 0xf];
  return to;
}

char* put_special(char* to, char byte) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  const auto index = special.find(byte);
  if (index == std::string_view::npos)
    return put_escape(to, static_cast<std::uint32_t>(byte));
  *to++ = '\\';
  *to++ = letters[index];
  return to;
}

} // namespace

void append_double(byte_buffer& out, double number) {
  if (try_append_short(out, number, 1))
    return;
  static const sql_type type{sql_kind::double_precision};
  flink::append_json(out, type, flink::datum::of_real(number));
}

void append_float(byte_buffer& out, double widened) {
  static const sql_type type{sql_kind::real};
  flink::append_json(out, type, flink::datum::of_real(widened));
}

bool try_append_string(byte_buffer& out, std::string_view text, astral style) {
  constexpr std::size_t most_for_one = 12;
  auto* to = room(out, text.size() + 2);
  *to++ = '"';
  for (;;) {
    const auto plain =
        copy_plain(to, text, [](auto byte) { return byte < 0x20 || byte == '"' || byte == '\\'; });
    to += plain;
    text.remove_prefix(plain);
    if (text.empty())
      break;
    settle(out, to);
    to = room(out, text.size() + most_for_one);
    const auto* end = text.begin();
    const auto point = utf::utf_traits<char>::decode(end, text.end());
    if (!utf::is_valid_codepoint(point))
      return false;
    if (point < 0x80)
      to = put_special(to, text.front());
    else if (point > 0xffff && style == astral::escaped)
      to = put_escape(put_escape(to, 0xd7c0 + (point >> 10)), 0xdc00 + (point & 0x3ff));
    else
      to = utf::utf_traits<char>::encode(point, to);
    text = {end, text.end()};
  }
  *to = '"';
  settle(out, to + 1);
  return true;
}

void append_string(byte_buffer& out, std::string_view text, astral style) {
  const auto start = out.size();
  if (try_append_string(out, text, style))
    return;
  out.resize(start);
  byte_buffer mended;
  flink::append_mended(mended, text);
  append_string(out, view(mended), style);
}

std::string json_string(std::string_view text, astral style) {
  byte_buffer out;
  append_string(out, text, style);
  return fmt::to_string(out);
}

void append_string_or_null(byte_buffer& out, std::string_view text) {
  if (text.empty())
    append(out, "null");
  else
    append_string(out, text);
}

void append_quoted_base64(byte_buffer& out, std::string_view bytes) {
  out.push_back('"');
  flink::append_base64(out, bytes);
  out.push_back('"');
}

void append_compact(byte_buffer& out, std::string_view json) {
  bool is_quoted = false;
  bool is_escaped = false;
  for (const char next : json) {
    if (is_quoted || static_cast<unsigned char>(next) > ' ')
      out.push_back(next);
    is_quoted = is_quoted != (next == '"' && !is_escaped);
    is_escaped = next == '\\' && !is_escaped;
  }
}

void append_time(byte_buffer& out, const civil_time& reading, time_style style) {
  auto* to = room(out, scalar_room);
  *to++ = '"';
  if (style.has_date) {
    to = put_date(to, reading);
    if (style.has_clock)
      *to++ = style.separator;
  }
  if (style.has_clock)
    to = put_clock(to, reading, style.decimals);
  if (style.is_utc)
    *to++ = 'Z';
  *to = '"';
  settle(out, to + 1);
}

void append_duration(byte_buffer& out, std::int64_t micros, int decimals) {
  auto* to = room(out, scalar_room);
  *to++ = '"';
  to = put_duration(to, micros, decimals);
  *to = '"';
  settle(out, to + 1);
}

} // namespace tailrace::formats
