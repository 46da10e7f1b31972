#include "replica.hpp"

#include <fmt/format.h>

namespace tailrace::bench {

std::string executed_gtids(const testing::mysql_server& server) {
  return server.connect().text("SELECT @@gtid_executed");
}

replica::replica(testbed& bed, const std::string& applied)
    : source_(bed.source()), target_(bed.target()) {
  target_.connect().execute(
      fmt::format("RESET BINARY LOGS AND GTIDS; SET GLOBAL gtid_purged = '{}';"
                  "CHANGE REPLICATION SOURCE TO SOURCE_SSL = {:d}",
                  applied, bed.load.tls));
  cpu_at_start_ = cpu_of(target_);
  start_ = std::chrono::steady_clock::now();
  target_.replicate(source_);
}

replica::~replica() {
  try {
    target_.connect().execute("STOP REPLICA; RESET REPLICA ALL");
  } catch (const std::exception& error) {
    fmt::print(stderr, "cannot stop the replica: {}\n", error.what());
  }
}

process_usage replica::catch_up() const {
  constexpr std::size_t last_io_error = 35;
  constexpr std::size_t last_sql_error = 37;
  const auto wait =
      fmt::format("SELECT WAIT_FOR_EXECUTED_GTID_SET('{}', 1)", executed_gtids(source_));
  for (auto root = target_.connect(); root.number(wait) != 0;) {
    const auto status = root.rows("SHOW REPLICA STATUS").at(0);
    const auto error = status.at(last_io_error).value() + status.at(last_sql_error).value();
    if (!error.empty() || std::chrono::steady_clock::now() - start_ > longest_run)
      throw std::runtime_error("the replica has not caught up. " + error);
  }
  return {.elapsed = std::chrono::steady_clock::now() - start_,
          .cpu = cpu_of(target_) - cpu_at_start_};
}

} // namespace tailrace::bench
