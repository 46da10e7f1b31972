#include "messages/value.hpp"

#include "messages/scalar_text.hpp"

#include <fmt/compile.h>

#include <chrono>

namespace tailrace {
namespace {

constexpr std::uint64_t micros_per_second = 1'000'000;
constexpr std::uint64_t seconds_per_day = 86'400;

char* put_datetime(char* to, const civil_time& reading, int decimals) {
  to = put_date(to, reading);
  *to = ' ';
  return put_clock(to + 1, reading, decimals);
}

void append_members(byte_buffer& out, const column_type& type, std::uint64_t bits) {
  std::string_view separator;
  for (std::size_t i = 0; i < type.members.size(); ++i) {
    if ((bits >> i & 1) != 0) {
      append(out, separator);
      append(out, type.members[i]);
      separator = ",";
    }
  }
}

} // namespace

civil_time civil_time::unpack(std::uint64_t bits) {
  const auto field = [bits](int shift, int width) {
    return static_cast<std::uint32_t>(bits >> shift & ((1U << width) - 1));
  };
  const auto months = field(46, 17);
  return {months / 13,  months % 13,  field(41, 5), field(36, 5),
          field(30, 6), field(24, 6), field(0, 24)};
}

civil_time civil_time::of_timestamp(std::uint64_t microseconds) {
  if (microseconds == 0)
    return {};
  constexpr auto micros_per_day = seconds_per_day * micros_per_second;
  const std::chrono::year_month_day date{
      std::chrono::sys_days{std::chrono::days{microseconds / micros_per_day}}};
  auto result = clock_of(microseconds % micros_per_day);
  result.year = static_cast<std::uint32_t>(int{date.year()});
  result.month = unsigned{date.month()};
  result.day = unsigned{date.day()};
  return result;
}

std::uint64_t civil_time::timestamp() const {
  if (year == 0)
    return 0;
  const std::chrono::sys_days date{std::chrono::year{static_cast<int>(year)} /
                                   std::chrono::month{month} / std::chrono::day{day}};
  const auto days = static_cast<std::uint64_t>(date.time_since_epoch().count());
  const std::uint64_t seconds = hour * 3600 + minute * 60 + second;
  return (days * seconds_per_day + seconds) * micros_per_second + microsecond;
}

void append_text(byte_buffer& out, const column_type& type, value value) {
  if (type.holds_bytes()) {
    append(out, value.bytes);
    return;
  }
  switch (type.id) {
  case type_id::float32:
  case type_id::float64:
    if (!try_append_short(out, value.as_double(), 0))
      fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), value.as_double());
    break;
  case type_id::decimal:
    append_scaled(out, value.as_signed(), type.scale);
    break;
  case type_id::year:
    settle(out, put_year(room(out, scalar_room), static_cast<std::uint32_t>(value.bits)));
    break;
  case type_id::date:
    settle(out, put_date(room(out, scalar_room), civil_time::unpack(value.bits)));
    break;
  case type_id::time:
    settle(out, put_duration(room(out, scalar_room), value.as_signed(), type.scale));
    break;
  case type_id::datetime:
    settle(out, put_datetime(room(out, scalar_room), civil_time::unpack(value.bits), type.scale));
    break;
  case type_id::timestamp:
    settle(out,
           put_datetime(room(out, scalar_room), civil_time::of_timestamp(value.bits), type.scale));
    break;
  case type_id::enumeration:
    if (value.bits > 0)
      append(out, type.members.at(value.bits - 1));
    break;
  case type_id::set:
    append_members(out, type, value.bits);
    break;
  default:
    if (type.id == type_id::integer && !type.is_unsigned)
      append_integer(out, value.as_signed());
    else
      append_unsigned(out, value.bits);
  }
}

} // namespace tailrace
