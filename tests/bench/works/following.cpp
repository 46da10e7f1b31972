// The works that keep a filled target in step with sysbench: after the fact, and as it runs.

#include "drivers.hpp"
#include "floors.hpp"
#include "probes.hpp"
#include "replica.hpp"
#include "works/all.hpp"

#include <fmt/format.h>

#include <csignal>

namespace tailrace::bench {
namespace {

void fill_target(testbed& bed, const ready_files& files) {
  files.write_to_target();
  settle(bed.target(), bed.load.table_names());
}

command follower(testbed& bed) {
  return by_yaml(bed, input::binlog, mysql_options(bed.to_target()));
}

/// Each run begins with the target as the source is now, and ends with the two equal.
trial from_present_rows(testbed& bed, trial apply) {
  return [&bed, files = std::make_shared<const ready_files>(bed), apply = std::move(apply)] {
    fill_target(bed, *files);
    return bed.into_target(apply);
  };
}

trial backlog_by_tailrace(testbed& bed) {
  create_tables(bed);
  const auto job = follower(bed);
  bed.empty_target();
  return from_present_rows(bed, [job, rows = bed.load.size()] { return job.run(rows); });
}

trial backlog_by_replica(testbed& bed) {
  return from_present_rows(bed, [&bed, applied = executed_gtids(bed.source())] {
    const replica target{bed, applied};
    return target.catch_up();
  });
}

entry under_steady_load(process_usage (*follow)(testbed&)) {
  return each_run(
      [follow](testbed& bed) { return from_present_rows(bed, [&] { return follow(bed); })(); });
}

process_usage latency_of_tailrace(testbed& bed) {
  const auto job = follower(bed);
  auto process = job.start();
  const auto delay = p99_under_load(bed);
  process.stop();
  return {delay, process.usage().cpu, process.usage().peak_bytes};
}

process_usage latency_of_replica(testbed& bed) {
  const replica target{bed, executed_gtids(bed.source())};
  const auto delay = p99_under_load(bed);
  return {delay, target.catch_up().cpu};
}

process_usage latency_of_debezium(testbed& bed) {
  const auto target = bed.to_target();
  const testing::temp_dir folder;
  auto process =
      start_driver(bed, "debezium", "latency", folder,
                   {fmt::format("target-port={}", target.port), "target-user=" + target.login.user,
                    "target-password=" + target.login.password});
  process.run_until("its start",
                    [&] { return process.output().find("ready") != std::string::npos; });
  const auto delay = p99_under_load(bed);
  process.signal(SIGTERM);
  process.wait();
  auto usage = reported_usage(process, std::nullopt);
  usage.elapsed = delay;
  return usage;
}

contestant replica_peer(double goal, entry enter) {
  return {"replica", std::move(enter), field::quick_peers, side::peer, goal, [](testbed& bed) {
            return bed.target().connect().text(
                "SELECT CONCAT('MySQL ', VERSION(), ', ', @@replica_parallel_workers, ' workers')");
          }};
}

} // namespace

work backlog_work() {
  return {"backlog", {{"tailrace", backlog_by_tailrace}, replica_peer(8, backlog_by_replica)}};
}

work latency_work() {
  return {"latency",
          {{"tailrace", under_steady_load(latency_of_tailrace)},
           replica_peer(0.5, under_steady_load(latency_of_replica)),
           driver("debezium", 10, field::everyone, under_steady_load(latency_of_debezium))},
          figure::delay};
}

} // namespace tailrace::bench
