#pragma once

#include "messages/scalar_text.hpp"

#include <string>

namespace tailrace::formats {

/// Text that is the same in many messages. It is copied in whole blocks, which takes no call.
class fragment {
public:
  fragment() = default;
  explicit fragment(std::string text) : size_(text.size()), padded_(std::move(text)) {
    padded_.resize(size_ + block);
  }

  void append_to(byte_buffer& out) const {
    const auto size = size_;
    const auto* from = padded_.data();
    auto* to = room(out, size + block);
    std::memcpy(to, from, block);
    for (auto done = block; done < size; done += block)
      std::memcpy(to + done, from + done, block);
    settle(out, to + size);
  }

private:
  static constexpr std::size_t block = 32;

  std::size_t size_ = 0;
  std::string padded_ = std::string(block, '\0');
};

/// As Java spells them; what is not finite is in quotes.
void append_double(byte_buffer& out, double number);
void append_float(byte_buffer& out, double widened);

/// How characters beyond the Basic Multilingual Plane are written.
enum class astral : std::uint8_t {
  as_they_are,
  /// As two escapes, as Jackson does. A key that differed would go to another partition.
  escaped,
};

/// Appends `text` in quotes. Returns false, with part of it appended, if it is not valid UTF-8.
[[nodiscard]] bool try_append_string(byte_buffer& out, std::string_view text, astral style);

/// The same with U+FFFD for what is not valid.
void append_string(byte_buffer& out, std::string_view text, astral style = astral::escaped);
std::string json_string(std::string_view text, astral style = astral::escaped);

/// Likewise, or `null` if `text` is empty.
void append_string_or_null(byte_buffer& out, std::string_view text);

void append_quoted_base64(byte_buffer& out, std::string_view bytes);

/// Appends the JSON text `json` without the blanks between its parts.
void append_compact(byte_buffer& out, std::string_view json);

/// How to spell a wall-clock reading, in quotes.
struct time_style {
  bool has_date = true;
  bool has_clock = true;
  char separator = ' ';
  int decimals = trimmed_decimals;
  /// It ends with Z.
  bool is_utc = false;
};

void append_time(byte_buffer& out, const civil_time& reading, time_style style);

/// Appends a TIME in quotes, with a sign and hours beyond 23 where it has them.
void append_duration(byte_buffer& out, std::int64_t micros, int decimals);

} // namespace tailrace::formats
