#pragma once

#include "support/mysql_server.hpp"

#include <functional>

namespace tailrace::bench {

/// The two servers that all workloads use in turn. Each has enough cache for the data.
class servers {
public:
  servers();

  [[nodiscard]] const testing::mysql_server& source() const { return source_; }
  /// Is as durable as MySQL is by default. Starts on first use.
  const testing::mysql_server& target();

  /// These leave an empty database `bench`, and an empty binlog.
  void empty_source() const;
  void empty_target() const;

private:
  testing::mysql_server source_;
  std::optional<testing::mysql_server> target_;
};

/// Has every privilege on both servers, for the tools that need more than tailrace does.
testing::account admin_account();

/// Calls `work` for each number below `count` with one of `connections` new connections, which
/// work at once. Each takes a run of neighbouring numbers, in order.
void share_out(const testing::client_settings& server, std::size_t connections, std::size_t count,
               const std::function<void(testing::mysql_client&, std::size_t)>& work);

/// Writes the tables' dirty pages now, so that no run has to share the cores with that.
void settle(const testing::mysql_server& server, const std::vector<std::string>& tables);

} // namespace tailrace::bench
