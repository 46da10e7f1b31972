#pragma once

#include "testbed.hpp"

namespace tailrace::bench {

std::string executed_gtids(const testing::mysql_server& server);

/// Makes the target a replica of the source, with default settings, while it exists.
class replica {
public:
  /// The target has the rows of the transactions `applied` already.
  replica(testbed& bed, const std::string& applied);
  ~replica();

  replica(const replica&) = delete;
  replica& operator=(const replica&) = delete;

  /// Waits until it has all that the source has. The times count from its start, and the CPU time
  /// is that of the whole server.
  [[nodiscard]] process_usage catch_up() const;

private:
  const testing::mysql_server& source_;
  const testing::mysql_server& target_;
  std::chrono::steady_clock::time_point start_;
  std::chrono::nanoseconds cpu_at_start_{};
};

} // namespace tailrace::bench
