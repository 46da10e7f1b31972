#include "messages/value.hpp"
#include "support/seed.hpp"

#include <catch2/catch.hpp>

#include <cmath>
#include <random>

namespace tailrace {
namespace {

std::string text_of(const column_type& type, std::int64_t bits) {
  byte_buffer out;
  append_text(out, type, {.bits = static_cast<std::uint64_t>(bits)});
  return fmt::to_string(out);
}

} // namespace

TEST_CASE("values are spelled as MySQL spells them") {
  CHECK(text_of({}, INT64_MIN) == "-9223372036854775808");
  CHECK(text_of({.is_unsigned = true}, -1) == "18446744073709551615");
  CHECK(text_of({.id = type_id::decimal, .length = 18, .scale = 9}, -5) == "-0.000000005");
  CHECK(text_of({.id = type_id::time, .scale = 2}, -3'020'399'040'000) == "-838:59:59.04");
  CHECK(text_of({.id = type_id::timestamp}, 0) == "0000-00-00 00:00:00");
  CHECK(text_of({.id = type_id::timestamp, .scale = 6}, 2'147'483'647'999'999) ==
        "2038-01-19 03:14:07.999999");
  CHECK(text_of({.id = type_id::set, .members = {"a", "b", "c"}}, 5) == "a,c");
}

TEST_CASE("a double is spelled with the fewest digits that bring it back") {
  std::mt19937_64 random{testing::test_seed()};
  for (int i = 0; i < 20'000; ++i) {
    const auto digits = static_cast<std::int64_t>(random()) >> random() % 64;
    const auto number = static_cast<double>(digits) / std::pow(10.0, i % 12);
    REQUIRE(text_of({.id = type_id::float64}, std::bit_cast<std::int64_t>(number)) ==
            fmt::format("{}", number));
  }
}

TEST_CASE("a date with a zero month or day survives packing") {
  const civil_time partial{.year = 1987, .day = 15, .hour = 10, .microsecond = 500'000};
  CHECK(text_of({.id = type_id::datetime, .scale = 1},
                static_cast<std::int64_t>(partial.packed())) == "1987-00-15 10:00:00.5");
}

} // namespace tailrace
