#include "connectors/mysql/binlog/event_copier.hpp"

#include <libdeflate.h>

namespace tailrace::mysql {

event event_copier::seal(byte_buffer& block, std::size_t start) {
  auto bytes = view(block).substr(start);
  if (bytes.size() < event::header_size || event{bytes}.declared_size() != bytes.size())
    malformed("an event's size differs from the one in its header");
  const event given{bytes};
  // A format description ends with the algorithm and a checksum field, used or not.
  if (given.type() == event_type::format_description)
    has_checksums_ = bytes[bytes.size() - checksum_size - 1] == 1;
  if (!has_checksums_)
    return given;
  if (bytes.size() < event::header_size + checksum_size)
    malformed("an event has no room for its checksum");
  bytes.remove_suffix(checksum_size);
  if (libdeflate_crc32(0, bytes.data(), bytes.size()) == load<std::uint32_t>(bytes.end())) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    std::memcpy(block.data() + start + event::size_offset, &size, sizeof size);
    block.resize(start + size);
    return event{bytes};
  }
  // Without any other event, the transactions around it could not be told apart.
  const bool is_dispensable = given.has_rows() || given.type() == event_type::table_map;
  const auto end = given.end_offset();
  block.resize(start);
  tolerate(
      is_dispensable ? unreadable_ : fault_handling::fail,
      unreadable_event(fmt::format("the event that ends at offset {} fails its checksum", end)));
  append_event(block, event_type::passed_over, {}, end);
  return event{view(block).substr(start)};
}

} // namespace tailrace::mysql
