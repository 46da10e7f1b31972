#include "connectors/mysql/binlog/binary_json.hpp"

#include "connectors/flink/nested.hpp"
#include "connectors/mysql/binlog/packed_decimal.hpp"
#include "connectors/mysql/binlog/packed_time.hpp"
#include "connectors/mysql/json_scalars.hpp"
#include "messages/json_marks.hpp"

#include <field_types.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace tailrace::mysql {
namespace {

enum class json_type : std::uint8_t {
  small_object,
  large_object,
  small_array,
  large_array,
  literal,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  floating,
  string,
  opaque = 15,
};

/// The server refuses documents that nest deeper than 100.
constexpr int max_depth = 128;

class json_printer {
public:
  json_printer(byte_buffer& out, std::size_t stored_size, json_spelling spelling)
      : out_(out), budget_(stored_size), spelling_(spelling) {}

  void print(json_type type, byte_reader in, int depth) {
    switch (type) {
    case json_type::small_object:
    case json_type::large_object:
    case json_type::small_array:
    case json_type::large_array:
      return print_container(type, in, depth);
    case json_type::literal: {
      const auto literal = in.read<std::uint8_t>();
      return append(out_, literal == 0 ? "null" : literal == 1 ? "true" : "false");
    }
    case json_type::int16:
      return print_integer(in.read<std::int16_t>());
    case json_type::uint16:
      return print_integer(in.read<std::uint16_t>());
    case json_type::int32:
      return print_integer(in.read<std::int32_t>());
    case json_type::uint32:
      return print_integer(in.read<std::uint32_t>());
    case json_type::int64:
      return print_integer(in.read<std::int64_t>());
    case json_type::uint64:
      return print_integer(in.read<std::uint64_t>());
    case json_type::floating:
      append_json_double(out_, in.read<double>());
      if (spelling_.is_bare && view(out_).ends_with(".0"))
        out_.resize(out_.size() - 2);
      return;
    case json_type::string:
      return flink::append_json_string(out_, take_sized(in));
    case json_type::opaque: {
      const auto field_type = in.read<std::uint8_t>();
      const auto start = out_.size();
      print_opaque(field_type, take_sized(in));
      if (spelling_.has_marks && scalar_printed_as(view(out_).substr(start)) != json_scalar::none) {
        out_.push_back(json_scalar_mark);
        std::rotate(out_.begin() + start, out_.end() - 1, out_.end());
      }
      return;
    }
    }
    malformed("a JSON value has an unknown type");
  }

private:
  /// Offsets could make many entries share the same bytes, which a real document never does.
  void spend(std::size_t bytes) {
    if (bytes > budget_)
      malformed("the parts of a JSON value overlap");
    budget_ -= bytes;
  }

  /// Bytes after their length, which has seven bits a byte.
  std::string_view take_sized(byte_reader& in) {
    std::size_t size = 0;
    for (int shift = 0; shift < 35; shift += 7) {
      const auto byte = in.read<std::uint8_t>();
      size |= std::size_t{byte & 0x7fU} << shift;
      if (byte < 0x80)
        break;
    }
    spend(size);
    return in.take(size);
  }

  void print_container(json_type type, byte_reader in, int depth) {
    if (depth > max_depth)
      malformed("a JSON value nests too deeply");
    const bool is_object = type <= json_type::large_object;
    const bool is_large = type == json_type::large_object || type == json_type::large_array;
    const std::size_t word = is_large ? 4 : 2;
    const auto read_word = [is_large](byte_reader& from) -> std::size_t {
      return is_large ? from.read<std::uint32_t>() : from.read<std::uint16_t>();
    };
    const auto at_offset = [start = in](std::size_t offset) {
      auto rest = start;
      rest.take(offset);
      return rest;
    };
    const auto count = read_word(in);
    read_word(in);
    spend(count);
    byte_reader keys{in.take(is_object ? count * (word + 2) : 0)};
    out_.push_back(is_object ? '{' : '[');
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0)
        append(out_, ", ");
      if (is_object) {
        auto key = at_offset(read_word(keys));
        const auto size = keys.read<std::uint16_t>();
        spend(size);
        flink::append_json_string(out_, key.take(size));
        append(out_, ": ");
      }
      const auto member = in.read<json_type>();
      byte_reader entry{in.take(word)};
      const bool is_inline = member >= json_type::literal &&
                             member <= (is_large ? json_type::uint32 : json_type::uint16);
      print(member, is_inline ? entry : at_offset(read_word(entry)), depth + 1);
    }
    out_.push_back(is_object ? '}' : ']');
  }

  void print_integer(auto number) {
    const fmt::format_int text{number};
    append(out_, {text.data(), text.size()});
  }

  void print_temporal(type_id id, std::uint64_t bits) {
    out_.push_back('"');
    append_text(out_, {.id = id, .scale = 6}, {.bits = bits});
    out_.push_back('"');
  }

  void print_opaque(std::uint8_t field_type, std::string_view bytes) {
    byte_reader in{bytes};
    switch (field_type) {
    case MYSQL_TYPE_NEWDECIMAL: {
      const auto precision = in.read<std::uint8_t>();
      const auto scale = in.read<std::uint8_t>();
      return packed_decimal{precision, scale}.read_text(in, out_);
    }
    case MYSQL_TYPE_DATE:
      return print_temporal(type_id::date, in.read<std::uint64_t>());
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
      return print_temporal(type_id::datetime, in.read<std::uint64_t>());
    case MYSQL_TYPE_TIME:
      return print_temporal(type_id::time, time_of_packed(in.read<std::int64_t>()));
    case MYSQL_TYPE_VAR_STRING:
      return flink::append_json_string(out_, bytes);
    default:
      return print_base64(field_type, bytes);
    }
  }

  /// The server breaks the line after every 76 characters.
  void print_base64(std::uint8_t field_type, std::string_view bytes) {
    constexpr std::size_t line_bytes = 57;
    std::string text = fmt::format("base64:type{}:", field_type);
    for (std::size_t at = 0; at < bytes.size(); at += line_bytes) {
      const auto line = bytes.substr(at, line_bytes);
      std::array<char, 80> encoded{};
      EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                      reinterpret_cast<const unsigned char*>(line.data()),
                      static_cast<int>(line.size()));
      text.append(at > 0 ? "\n" : "").append(encoded.data());
    }
    flink::append_json_string(out_, text);
  }

  byte_buffer& out_;
  std::size_t budget_;
  json_spelling spelling_;
};

} // namespace

void append_json_text(byte_buffer& out, std::string_view stored, json_spelling spelling) {
  // A JSON column that was added as NOT NULL holds nothing in the older rows.
  if (stored.empty())
    return append(out, "null");
  byte_reader in{stored};
  const auto type = in.read<json_type>();
  json_printer{out, stored.size(), spelling}.print(type, in, 0);
}

void append_json_double(byte_buffer& out, double number) {
  if (!std::isfinite(number))
    malformed("a JSON number is not finite");
  std::array<char, 32> buffer{};
  const std::string_view shortest{
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), std::abs(number), std::chars_format::scientific)
          .ptr};
  const auto mantissa = shortest.substr(0, shortest.find('e'));
  const auto fraction = mantissa.substr(std::min<std::size_t>(2, mantissa.size()));
  const auto exponent = std::strtol(mantissa.end() + 1, nullptr, 10);
  const auto shift = static_cast<std::size_t>(std::abs(exponent));
  const auto print = [&out](fmt::string_view format, const auto&... parts) {
    fmt::vformat_to(fmt::appender(out), format, fmt::make_format_args(parts...));
  };
  append(out, std::signbit(number) ? "-" : "");
  if (exponent < -15 || (exponent >= 15 && fraction.size() <= shift))
    print("{}e{}", mantissa, exponent);
  else if (exponent < 0)
    print("0.{:0>{}}{}", mantissa.substr(0, 1), shift, fraction);
  else if (fraction.size() > shift)
    print("{}{}.{}", mantissa[0], fraction.substr(0, shift), fraction.substr(shift));
  else
    print("{:0<{}}.0", mantissa[0] + std::string{fraction}, shift + 1);
}

} // namespace tailrace::mysql
