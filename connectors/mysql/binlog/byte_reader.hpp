#pragma once

#include "messages/value.hpp"

namespace tailrace::mysql {

/// Throws the permanent `failure` for log data that breaks its format in the way `cause` says.
[[noreturn]] void malformed(std::string_view cause);

/// Takes fields off the front of some bytes. Reading past the end calls `Refuse`, which throws.
template <void Refuse(std::string_view)>
class field_reader {
public:
  explicit field_reader(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  [[nodiscard]] bool empty() const { return at_ == end_; }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

  std::string_view take(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - at_)) [[unlikely]]
      Refuse("a field is longer than what holds it");
    at_ += size;
    return {at_ - size, size};
  }

  /// A little-endian `T`.
  template <class T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }

  /// @pre `size` is at most 8, as for `big_endian`.
  std::uint64_t little_endian(std::size_t size) {
    std::uint64_t result = 0;
    const auto bytes = take(size);
    while (size-- > 0)
      result = result << 8 | static_cast<std::uint8_t>(bytes[size]);
    return result;
  }

  std::uint64_t big_endian(std::size_t size) {
    std::uint64_t result = 0;
    for (const char byte : take(size))
      result = result << 8 | static_cast<std::uint8_t>(byte);
    return result;
  }

  /// The protocol's length-encoded integer.
  std::uint64_t packed() {
    const auto first = read<std::uint8_t>();
    if (first < 252)
      return first;
    return little_endian(first == 254 ? 8 : first == 253 ? 3 : 2);
  }

private:
  const char* at_;
  const char* end_;
};

using byte_reader = field_reader<malformed>;

} // namespace tailrace::mysql
