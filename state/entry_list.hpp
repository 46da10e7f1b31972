#pragma once

#include "messages/packing.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace tailrace {

/// Entries in the order of their names, in one buffer. Each is the length of its name, that of its
/// content, the name and the content. One without content stands for an erasure.
class entry_list {
public:
  entry_list() = default;

  /// Takes what `bytes` gave.
  explicit entry_list(byte_buffer bytes) : bytes_(std::move(bytes)) {
    for (std::size_t at = 0; at < bytes_.size();) {
      starts_.push_back(static_cast<std::uint32_t>(at));
      const auto sizes = load<head>(bytes_.data() + at);
      at += sizeof sizes + sizes.name + (sizes.content == erased ? 0 : sizes.content);
    }
  }

  /// @pre `name` lies beyond the others, and the list stays under 4 GiB.
  void add(std::string_view name, std::optional<std::string_view> content) {
    const head sizes{static_cast<std::uint32_t>(name.size()),
                     content ? static_cast<std::uint32_t>(content->size()) : erased};
    starts_.push_back(static_cast<std::uint32_t>(bytes_.size()));
    append(bytes_, {reinterpret_cast<const char*>(&sizes), sizeof sizes});
    append(bytes_, name);
    append(bytes_, content.value_or(""));
  }

  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }

  /// Drops the entries from `place` on.
  void truncate(std::size_t place) {
    bytes_.resize(start_of(place));
    starts_.resize(place);
  }

  [[nodiscard]] std::size_t size() const { return starts_.size(); }
  [[nodiscard]] bool empty() const { return starts_.empty(); }

  [[nodiscard]] std::string_view name(std::size_t place) const { return name_at(starts_[place]); }
  [[nodiscard]] std::string_view last_name() const { return name_at(starts_.back()); }

  [[nodiscard]] std::optional<std::string_view> content(std::size_t place) const {
    const auto size = load<head>(bytes_.data() + starts_[place]).content;
    if (size == erased)
      return std::nullopt;
    return std::string_view{name(place).end(), size};
  }

  /// The place of the first entry whose name is not less than `name`.
  [[nodiscard]] std::size_t lower_bound(std::string_view name) const {
    if (empty() || last_name() < name)
      return size();
    const auto name_of = [this](std::uint32_t start) { return name_at(start); };
    return static_cast<std::size_t>(std::ranges::lower_bound(starts_, name, {}, name_of) -
                                    starts_.begin());
  }

  [[nodiscard]] std::optional<std::size_t> place_of(std::string_view wanted) const {
    const auto place = lower_bound(wanted);
    return place < size() && name(place) == wanted ? std::optional{place} : std::nullopt;
  }

  [[nodiscard]] std::string_view bytes() const { return view(bytes_); }

  /// Those of the entries from `begin` to before `end`.
  [[nodiscard]] std::string_view bytes(std::size_t begin, std::size_t end) const {
    return bytes().substr(start_of(begin), start_of(end) - start_of(begin));
  }

private:
  struct head {
    std::uint32_t name;
    std::uint32_t content;
  };
  static constexpr std::uint32_t erased = UINT32_MAX;

  [[nodiscard]] std::size_t start_of(std::size_t place) const {
    return place < size() ? starts_[place] : bytes_.size();
  }

  [[nodiscard]] std::string_view name_at(std::uint32_t start) const {
    return {bytes_.data() + start + sizeof(head), load<head>(bytes_.data() + start).name};
  }

  byte_buffer bytes_;
  std::vector<std::uint32_t> starts_;
};

} // namespace tailrace
