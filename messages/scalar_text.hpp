#pragma once

#include "messages/value.hpp"

#include <array>

// The parts that all spellings of values share. The `put` functions write where there is room, and
// return their end.

namespace tailrace {

/// Makes room for `size` more bytes, and returns where they start. `settle` must follow.
inline char* room(byte_buffer& out, std::size_t size) {
  out.reserve(out.size() + size);
  return out.end();
}

/// Makes `end`, which is in the room, the buffer's end.
inline void settle(byte_buffer& out, const char* end) {
  out.resize(static_cast<std::size_t>(end - out.data()));
}

/// Room enough for any integer, date or time, with quotes.
inline constexpr std::size_t scalar_room = 48;

/// The decimals of a second that stand for "all but the zeros at the end".
inline constexpr int trimmed_decimals = -1;

void append_integer(byte_buffer& out, std::int64_t number);
void append_unsigned(byte_buffer& out, std::uint64_t number);

/// With all `scale` decimals. @pre `scale` is at most 18.
void append_scaled(byte_buffer& out, std::int64_t unscaled, unsigned scale);

/// Appends the shortest digits that bring `number` back, as most stored numbers can be: with no
/// exponent, and six decimals at most. Otherwise returns false. A whole number gets
/// `whole_decimals`.
[[nodiscard]] bool try_append_short(byte_buffer& out, double number, int whole_decimals);

/// So long after midnight; the hour may exceed 23.
civil_time clock_of(std::uint64_t micros);

/// The last four digits.
char* put_year(char* to, std::uint32_t year);
char* put_date(char* to, const civil_time& reading);
char* put_clock(char* to, const civil_time& reading, int decimals);

/// A TIME, with a sign and hours beyond 23 where it has them.
char* put_duration(char* to, std::int64_t micros, int decimals);

/// Copies the bytes of `text` before the first that `is_special`, and returns their number. May
/// write more of `text` than that. `is_special` must take a signed char, and a vector of them.
std::size_t copy_plain(char* to, std::string_view text, const auto& is_special) {
  using lanes = signed char __attribute__((vector_size(16)));
  std::size_t done = 0;
  if (text.size() < sizeof(lanes)) {
    for (; done < text.size() && !is_special(static_cast<signed char>(text[done])); ++done)
      to[done] = text[done];
    return done;
  }
  // The last block overlaps the one before it.
  for (const auto last = text.size() - sizeof(lanes);;
       done = std::min(done + sizeof(lanes), last)) {
    const auto block = load<lanes>(text.data() + done);
    std::memcpy(to + done, &block, sizeof block);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(is_special(block));
    if ((low | high) != 0)
      return done + static_cast<std::size_t>(low != 0 ? std::countr_zero(low)
                                                      : 64 + std::countr_zero(high)) /
                        8;
    if (done == last)
      return text.size();
  }
}

} // namespace tailrace
