// A copy into MySQL by a coordinator and three workers, beside the same by one process.

#include "support/certificates.hpp"
#include "support/cluster_scenario.hpp"
#include "works/all.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <numeric>
#include <span>

namespace tailrace::bench {
namespace {

constexpr std::size_t workers = 3;

/// Stays up for all runs of a work, as the servers do. Its nodes run under the launcher.
class running_cluster {
public:
  explicit running_cluster(const testbed& bed)
      : cluster_{std::nullopt,
                 bed.load.tls ? testing::arguments{"--tls-cert", files_.certificate, "--tls-key",
                                                   files_.key, "--tls-ca", files_.authority}
                              : testing::arguments{}} {
    const auto program = files_.folder / "node";
    testing::write_file(program,
                        fmt::format("#!/bin/sh\nexec {} sh -c '{}' sh '{}' \"$@\"\n",
                                    bed.settings.launcher, telling_its_id, cluster_.program));
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    cluster_.program = program;
    auto& coordinator = cluster_.add_coordinator();
    while (nodes_.size() < workers)
      nodes_.push_back(&cluster_.add_worker().process());
    nodes_.push_back(&coordinator.process());
    coordinator.wait_for_log("has joined", workers);
  }

  ~running_cluster() {
    for (auto* node : nodes_) {
      try {
        // To the node itself, so that a launcher can finish its work.
        ::kill(id_of(*node), SIGTERM);
        finish(*node);
      } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
      }
    }
  }

  running_cluster(const running_cluster&) = delete;
  running_cluster& operator=(const running_cluster&) = delete;

  /// CPU time counts from the job's submission to its end.
  measurement run(const testing::job_definition& job) {
    const auto before = cpu_seconds();
    auto client = cluster_.start_submitting(job, {"--until-caught-up", "--wait"},
                                            fmt::format("run{}", ++runs_));
    measurement all{{.elapsed = finish(client).elapsed}};
    auto seconds = cpu_seconds();
    std::ranges::transform(seconds, before, seconds.begin(), std::minus{});
    const auto of_workers = std::span{seconds}.first(workers);
    fmt::print(stderr, "CPU of the workers: {:.2f} s; of the coordinator: {:.2f} s\n",
               fmt::join(of_workers, " s, "), seconds.back());
    const auto sum = std::reduce(of_workers.begin(), of_workers.end());
    all.cpu = std::chrono::duration<double>{sum + seconds.back()};
    all.imbalance = std::ranges::max(of_workers) * workers / sum;
    for (const auto* node : nodes_)
      all.peak_bytes = std::max(all.peak_bytes, peak_bytes_of(id_of(*node)));
    return all;
  }

private:
  static int id_of(const testing::child_process& node) { return std::stoi(node.output()); }

  [[nodiscard]] std::vector<double> cpu_seconds() const {
    std::vector<double> seconds;
    seconds.reserve(nodes_.size());
    for (const auto* node : nodes_)
      seconds.push_back(std::chrono::duration<double>{cpu_of(id_of(*node))}.count());
    return seconds;
  }

  testing::certificates files_;
  testing::cluster_scenario cluster_;
  /// The coordinator is last.
  std::vector<testing::child_process*> nodes_;
  std::size_t runs_ = 0;
};

} // namespace

measurement copy_by_cluster(testbed& bed) {
  const auto job = pipeline(bed, input::tables, mysql_options(bed.to_target()));
  return bed.into_target([&] { return bed.fixture<running_cluster>().run(job); });
}

work cluster_work() {
  return {"cluster",
          {{"tailrace", each_run(copy_by_cluster)}, floor_of(0.80, each_run(copy_by_yaml))},
          figure::cpu};
}

} // namespace tailrace::bench
