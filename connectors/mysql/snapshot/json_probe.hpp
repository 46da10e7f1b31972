#pragma once

#include "messages/value.hpp"

// A SELECT shows a date, a time or bytes inside a JSON document just as it shows a string of the
// same text. These tell them apart, so that a copy has the `json_scalar_mark`s that the log gives.

namespace tailrace::mysql {

/// Tells whether any string in `document` could be such a scalar.
bool may_hold_json_scalars(std::string_view document);

/// An SQL expression that is NULL if the JSON `column`, in backticks, has no such scalar, and
/// otherwise lists the paths of the strings that only look like one.
std::string json_probe_of(std::string_view column);

/// Appends `document` with its marks. `answer` is the value of the probe.
void append_marked(byte_buffer& out, std::string_view document, std::string_view answer);

} // namespace tailrace::mysql
