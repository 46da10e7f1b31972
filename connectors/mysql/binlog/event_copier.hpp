#pragma once

#include "connectors/mysql/binlog/event.hpp"
#include "connectors/mysql/log_rules.hpp"

namespace tailrace::mysql {

/// Copies events into a block, checking and dropping the checksums that their file declares.
class event_copier {
public:
  explicit event_copier(fault_handling unreadable) : unreadable_(unreadable) {}

  /// Returns the copy. Damaged rows that the job may pass over become a `passed_over` event.
  event copy(std::string_view bytes, byte_buffer& block) {
    const auto start = block.size();
    append(block, bytes);
    return seal(block, start);
  }

  /// As `copy`, for an event that the caller has put at the end of `block`, from `start` on.
  event seal(byte_buffer& block, std::size_t start);

  [[nodiscard]] bool has_checksums() const { return has_checksums_; }

private:
  fault_handling unreadable_;
  /// A dump asks for a checksum on the event that precedes the first format description.
  bool has_checksums_ = true;
};

} // namespace tailrace::mysql
