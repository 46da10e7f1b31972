#pragma once

#include "servers.hpp"
#include "support/binlog.hpp"
#include "support/tcp_relay.hpp"
#include "timing.hpp"
#include "workloads.hpp"

#include <typeindex>

namespace tailrace::bench {

struct bench_settings {
  /// Unset, tailrace runs with its default, and its rivals with as many connections as that is.
  std::optional<std::size_t> parallelism;
  /// Text for `sh` to put before tailrace in each timed run.
  std::string launcher;

  /// The words that start a command so.
  [[nodiscard]] testing::arguments launching() const {
    return launcher.empty() ? testing::arguments{} : in_shell("exec " + launcher + R"( "$@")");
  }
};

/// Throws unless a contestant has delivered as many of `what` as it should.
void expect(std::string_view what, std::int64_t found, std::int64_t expected);

/// A workload on the servers, in their database `bench`.
class testbed {
public:
  /// Leaves the source as it is just before the workload's history.
  testbed(servers& machines, workload chosen, bench_settings options);

  void write_history();

  const workload load;
  const bench_settings settings;

  [[nodiscard]] std::size_t connections() const { return settings.parallelism.value_or(4); }
  [[nodiscard]] const testing::binlog_place& history_start() const { return history_start_; }
  [[nodiscard]] std::int64_t transactions() const { return transactions_; }

  [[nodiscard]] const testing::mysql_server& source() const { return servers_.source(); }
  const testing::mysql_server& target();
  /// How a contestant reaches them.
  [[nodiscard]] testing::client_settings
  to_source(testing::account login = testing::reader_account()) const;
  testing::client_settings to_target(testing::account login = testing::writer_account());

  /// Starts `oltp_write_only` on the source. Each transaction changes four rows.
  [[nodiscard]] testing::child_process start_sysbench(std::int64_t transactions,
                                                      int per_second = 0) const;

  /// Compares the checksums of all tables.
  [[nodiscard]] bool target_equals_source();
  /// Runs `write`, throws unless the target then equals the source, and empties it again.
  auto into_target(const auto& write) {
    const auto used = write();
    if (!target_equals_source())
      throw std::runtime_error("the target differs from the source");
    empty_target();
    return used;
  }
  void empty_target();

  /// What the contestants of a work share, made from this testbed on first use.
  template <class Fixture>
  Fixture& fixture() {
    auto& held = fixtures_[typeid(Fixture)];
    if (!held)
      held = std::make_shared<Fixture>(*this);
    return *static_cast<Fixture*>(held.get());
  }

  /// Destroys the fixtures, and empties the target.
  void end_work();

private:
  void insert_rows();
  [[nodiscard]] testing::client_settings connection(std::uint16_t port,
                                                    testing::account login) const;

  servers& servers_;
  testing::binlog_place history_start_;
  std::int64_t transactions_ = 0;
  bool uses_target_ = false;
  std::unique_ptr<testing::tcp_relay> relay_;
  /// The source's checksums, and the end of its binlog when they were taken.
  std::vector<testing::sql_row> checksums_;
  std::string checksummed_at_;
  std::map<std::type_index, std::shared_ptr<void>> fixtures_;
};

} // namespace tailrace::bench
