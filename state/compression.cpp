#include "state/compression.hpp"

#include "messages/failure.hpp"
#include "messages/packing.hpp"

#include <lz4.h>

namespace tailrace {

void append_compressed(std::string& out, std::string_view bytes) {
  constexpr int acceleration = 4;
  pack_number(out, std::uint64_t{bytes.size()});
  if (!bytes.empty() && bytes.size() <= LZ4_MAX_INPUT_SIZE) {
    const auto size = static_cast<int>(bytes.size());
    byte_buffer block;
    block.resize(static_cast<std::size_t>(LZ4_compressBound(size)));
    const int length = LZ4_compress_fast(bytes.data(), block.data(), size,
                                         static_cast<int>(block.size()), acceleration);
    if (length > 0 && length < size) {
      out.append(block.data(), static_cast<std::size_t>(length));
      return;
    }
  }
  out += bytes;
}

byte_buffer expanded(std::string_view packed) {
  const auto size = unpack_number<std::uint64_t>(packed);
  byte_buffer bytes;
  if (size == packed.size()) {
    append(bytes, packed);
    return bytes;
  }
  if (packed.size() < size && size <= LZ4_MAX_INPUT_SIZE) {
    bytes.resize(size);
    if (LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()),
                            static_cast<int>(size)) == static_cast<int>(size))
      return bytes;
  }
  throw failure{fault::permanent, "the state folder is damaged"}
      .cause("it has rows that cannot be decompressed")
      .remedy("restore the folder from a backup");
}

} // namespace tailrace
