#include "messages/scalar_text.hpp"

#include <charconv>
#include <cmath>

namespace tailrace {
namespace {

constexpr auto digit_pairs = [] {
  std::array<char, 200> pairs{};
  for (std::size_t i = 0; i < 100; ++i) {
    pairs[2 * i] = static_cast<char>('0' + i / 10);
    pairs[2 * i + 1] = static_cast<char>('0' + i % 10);
  }
  return pairs;
}();

/// The last two digits.
char* put_pair(char* to, std::uint32_t number) {
  std::memcpy(to, &digit_pairs[std::size_t{2} * (number % 100)], 2);
  return to + 2;
}

char* put_decimals(char* to, std::uint32_t micros, int decimals) {
  if (decimals == 0 || (decimals == trimmed_decimals && micros % 1'000'000 == 0))
    return to;
  *to = '.';
  auto* end = put_pair(put_pair(put_pair(to + 1, micros / 10'000), micros / 100), micros);
  if (decimals != trimmed_decimals)
    return to + 1 + decimals;
  while (end[-1] == '0')
    --end;
  return end;
}

char* put_sign(char* to, bool is_negative) {
  *to = '-';
  return to + (is_negative ? 1 : 0);
}

std::uint64_t magnitude_of(std::int64_t number) {
  return number < 0 ? -static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
}

} // namespace

void append_integer(byte_buffer& out, std::int64_t number) {
  auto* to = room(out, scalar_room);
  settle(out, std::to_chars(to, to + scalar_room, number).ptr);
}

void append_unsigned(byte_buffer& out, std::uint64_t number) {
  auto* to = room(out, scalar_room);
  settle(out, std::to_chars(to, to + scalar_room, number).ptr);
}

void append_scaled(byte_buffer& out, std::int64_t unscaled, unsigned scale) {
  auto* to = put_sign(room(out, scalar_room), unscaled < 0);
  auto rest = magnitude_of(unscaled);
  std::array<char, 24> decimals{};
  for (auto i = scale; i > 0; --i, rest /= 10)
    decimals[i - 1] = static_cast<char>('0' + rest % 10);
  to = std::to_chars(to, to + 20, rest).ptr;
  *to = '.';
  std::memcpy(to + 1, decimals.data(), decimals.size());
  settle(out, scale == 0 ? to : to + 1 + scale);
}

// If six decimals bring it back, no fewer digits than theirs do, since a double tells all numbers
// of fifteen digits apart.
bool try_append_short(byte_buffer& out, double number, int whole_decimals) {
  const auto size = std::abs(number);
  const bool is_modest = size >= 1e-3 && size < 1e7;
  const auto millionths = is_modest ? std::llrint(size * 1e6) : 0;
  if (!is_modest || static_cast<double>(millionths) / 1e6 != size)
    return false;
  auto* to = put_sign(room(out, scalar_room), number < 0);
  to = std::to_chars(to, to + 8, millionths / 1'000'000).ptr;
  const auto rest = static_cast<std::uint32_t>(millionths % 1'000'000);
  settle(out, put_decimals(to, rest, rest == 0 ? whole_decimals : trimmed_decimals));
  return true;
}

civil_time clock_of(std::uint64_t micros) {
  const auto seconds = static_cast<std::uint32_t>(micros / 1'000'000);
  return {.hour = seconds / 3600,
          .minute = seconds / 60 % 60,
          .second = seconds % 60,
          .microsecond = static_cast<std::uint32_t>(micros % 1'000'000)};
}

char* put_year(char* to, std::uint32_t year) {
  return put_pair(put_pair(to, year / 100), year);
}

char* put_date(char* to, const civil_time& reading) {
  to = put_year(to, reading.year);
  *to = '-';
  to = put_pair(to + 1, reading.month);
  *to = '-';
  return put_pair(to + 1, reading.day);
}

char* put_clock(char* to, const civil_time& reading, int decimals) {
  to = put_pair(to, reading.hour);
  *to = ':';
  to = put_pair(to + 1, reading.minute);
  *to = ':';
  return put_decimals(put_pair(to + 1, reading.second), reading.microsecond, decimals);
}

char* put_duration(char* to, std::int64_t micros, int decimals) {
  to = put_sign(to, micros < 0);
  const auto reading = clock_of(magnitude_of(micros));
  if (const auto hundreds = reading.hour / 100; hundreds > 0)
    to = std::to_chars(to, to + 8, hundreds).ptr;
  return put_clock(to, reading, decimals);
}

} // namespace tailrace
