#pragma once

#include "messages/value.hpp"

namespace tailrace::mysql {

/// Tells whether the server reads this JSON text back as the value that it printed. It does not
/// if a number is a DECIMAL such as 19.50, or a double that its parser rounds twice, or if it has
/// a `json_scalar_mark`.
bool survives_parsing(std::string_view json);

/// Appends an SQL expression that builds the document with each scalar exact.
void append_json_expression(byte_buffer& out, std::string_view json);

} // namespace tailrace::mysql
