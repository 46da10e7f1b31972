#pragma once

#include "messages/value.hpp"

namespace tailrace::mysql {

struct json_spelling {
  /// The double 1.0 is "1", as before MySQL 8.0.
  bool is_bare = false;
  /// Each `json_scalar` follows a `json_scalar_mark`.
  bool has_marks = false;
};

/// Appends a JSON document in MySQL's stored form as the text that the server prints for it, so
/// that a value from the binlog equals the same value from a SELECT.
void append_json_text(byte_buffer& out, std::string_view stored, json_spelling spelling = {});

/// Appends a double as MySQL prints it inside JSON.
void append_json_double(byte_buffer& out, double number);

} // namespace tailrace::mysql
