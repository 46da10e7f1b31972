#pragma once

#include "messages/value.hpp"

namespace tailrace {

/// Appends the 64-bit size of `bytes`, then their LZ4 block, or themselves if that is no shorter.
void append_compressed(std::string& out, std::string_view bytes);

/// The bytes that `append_compressed` made all of `packed` from. Throws a permanent `failure` if it
/// is anything else.
byte_buffer expanded(std::string_view packed);

} // namespace tailrace
