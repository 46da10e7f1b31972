#include "random_history.hpp"

#include "support/comparison.hpp"
#include "support/copy_scenario.hpp"
#include "support/mysql_proxy.hpp"
#include "support/seed.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <filesystem>
#include <future>

namespace tailrace::testing {
namespace {

enum class fault_kind {
  kill,
  stop,
  cut_source,
  cut_target,
  freeze_source,
  freeze_target,
  restart_source,
  restart_target
};

/// In the order of `fault_kind`. The last four take seconds each.
using fault_weights = std::array<double, 8>;
constexpr fault_weights quick_faults{30, 6, 12, 12};
constexpr fault_weights all_faults{38, 8, 14, 16, 7, 7, 5, 5};

/// Several clients with random histories, a job that follows them, and faults for both.
class fault_run {
public:
  /// Only servers that no other test uses may be restarted.
  fault_run(copy_scenario& copy, const fault_weights& weights, std::uint32_t clients)
      : copy_(copy), kinds_(weights.begin(), weights.end()) {
    for (std::uint32_t client = 0; client < clients; ++client)
      histories_.emplace_back(test_seed() + client);
    histories_.front().begin(copy.source);
    reconnect();
    copy.job.source["scan.incremental.snapshot.chunk.size"] = "16";
    copy.job.source["heartbeat.interval"] = "200ms";
    copy.job.source["binlog.session.network.timeout"] = "2s";
    copy.job.sink["jdbc.properties.socketTimeout"] = "3s";
    copy.job.pipeline["execution.checkpointing.interval"] = "40ms";
  }

  /// Has a fault after every few statements, and a comparison after every ten faults.
  void run(int faults, const std::function<std::string()>& differences) {
    for (int fault = 1; fault <= faults; ++fault) {
      CAPTURE(fault);
      if (!job_)
        start(fault > 10 && random_() % 8 == 0);
      write();
      inject(static_cast<fault_kind>(kinds_(random_)));
      if (fault % 10 == 0) {
        job_.reset();
        copy_.job.catch_up();
        const auto found = differences();
        INFO((found.empty() ? "" : "both servers' binlogs are in " + keep_binlogs().string()));
        REQUIRE(found == "");
      }
    }
  }

private:
  /// Racing clients do not repeat a history from its seed, so these are the only record of it.
  std::filesystem::path keep_binlogs() {
    auto kept = std::filesystem::absolute(fmt::format("binlogs-{}", test_seed()));
    std::filesystem::remove_all(kept);
    for (const auto& [side, server] :
         {std::pair{"source", &copy_.source_server}, {"target", &copy_.target_server}}) {
      auto client = server->connect();
      const std::filesystem::path stem = client.text("SELECT IFNULL(@@log_bin_basename, '')");
      std::filesystem::create_directories(kept / side);
      if (!stem.empty())
        for (const auto& name : client.column("SHOW BINARY LOGS"))
          std::filesystem::copy(stem.parent_path() / name, kept / side);
    }
    return kept;
  }

  void start(bool copies_again) {
    copy_.job.pipeline["parallelism"] = std::to_string(1 + random_() % 3);
    // NOLINTNEXTLINE(modernize-make-unique): a process cannot be moved.
    job_.reset(new child_process{copy_.job.start(
        copies_again ? arguments{"--resnapshot", copy_.database + ".\\.*"} : arguments{})});
    job_->run_until_logged("following the binlog");
  }

  void reconnect() {
    copy_.source = copy_.source_server.connect(copy_.database);
    clients_.clear();
    while (clients_.size() < histories_.size())
      clients_.push_back(copy_.source_server.connect(copy_.database));
  }

  void write() {
    std::vector<std::future<void>> writers;
    writers.reserve(clients_.size());
    for (std::size_t i = 0; i < clients_.size(); ++i)
      writers.push_back(std::async(std::launch::async, [this, i, steps = 1 + random_() % 8] {
        for (std::size_t step = 0; step < steps; ++step)
          histories_[i].step(clients_[i]);
      }));
    for (auto& writer : writers)
      writer.get();
  }

  void inject(fault_kind kind) {
    switch (kind) {
    case fault_kind::stop:
      job_->stop();
      [[fallthrough]];
    case fault_kind::kill:
      return job_.reset();
    case fault_kind::cut_source:
      return source_link_.cut();
    case fault_kind::cut_target:
      return target_link_.cut();
    case fault_kind::freeze_source:
      source_link_.freeze();
      break;
    case fault_kind::freeze_target:
      target_link_.freeze();
      break;
    case fault_kind::restart_source:
      restart(copy_.source_server);
      reconnect();
      break;
    case fault_kind::restart_target:
      restart(copy_.target_server);
    }
    await_recovery();
  }

  static void restart(mysql_server& server) {
    server.kill();
    server.start();
  }

  /// The job must get over the fault by itself, before another one ends it.
  void await_recovery() {
    const auto mark = fmt::format("INSERT INTO progress VALUES ({})", ++marks_);
    copy_.source.execute("CREATE TABLE IF NOT EXISTS progress (id INT PRIMARY KEY);" + mark);
    job_->run_until("a row written after the fault",
                    [&] { return copy_.target_rows("progress") == marks_; });
  }

  copy_scenario& copy_;
  std::mt19937 random_{test_seed()};
  std::discrete_distribution<int> kinds_;
  std::vector<random_history> histories_;
  std::vector<mysql_client> clients_;
  mysql_proxy source_link_{copy_.job.source};
  mysql_proxy target_link_{copy_.job.sink};
  std::unique_ptr<child_process> job_;
  int marks_ = 0;
};

void check_behavior(copy_scenario& copy, const std::string& behavior, int faults,
                    const fault_weights& weights, std::uint32_t clients) {
  CAPTURE(behavior, test_seed());
  copy.job.pipeline["schema.change.behavior"] = behavior;
  // This makes `lenient` apply TRUNCATE and DROP, so that a row left behind cannot pass as kept.
  if (behavior == "lenient")
    copy.job.sink["exclude.schema.changes"] = "alter.table.comment";
  fault_run{copy, weights, clients}.run(faults, [&] {
    return behavior == "evolve"
               ? copy.differences()
               : lenient_differences(copy.source_server, copy.target_server, copy.database, false);
  });
}

} // namespace

TEST_CASE("random schemas, rows and DDL survive 30 random faults", "[random]") {
  copy_scenario copy;
  check_behavior(copy, GENERATE("evolve", "lenient"), 30, quick_faults, 1);
}

TEST_CASE("random schemas, rows and DDL survive 1,000 random faults", "[.][soak][random]") {
  const auto* behavior = GENERATE("evolve", "lenient");
  mysql_server source;
  mysql_server target;
  copy_scenario copy{source, target};
  check_behavior(copy, behavior, static_cast<int>(soak_scaled(1000)), all_faults, 3);
}

} // namespace tailrace::testing
