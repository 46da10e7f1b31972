#pragma once

#include "messages/value.hpp"

#include <algorithm>
#include <iterator>

namespace tailrace {

/// MySQL prints a date, a time or bytes inside a JSON document as a string. For a sink that can
/// store such scalars, a source puts this byte, which no JSON text has, before each such string.
inline constexpr char json_scalar_mark = '\x01';

inline bool has_json_marks(std::string_view document) {
  return document.find(json_scalar_mark) != std::string_view::npos;
}

/// Appends the document as MySQL prints it.
inline void append_unmarked(byte_buffer& out, std::string_view document) {
  std::ranges::remove_copy(document, std::back_inserter(out), json_scalar_mark);
}

} // namespace tailrace
