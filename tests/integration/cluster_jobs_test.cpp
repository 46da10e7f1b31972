// How a coordinator keeps its jobs: side by side, across its restarts, and through savepoints.

#include "support/loaded_copy.hpp"
#include "support/sql_scenario.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace tailrace::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

/// A plain member of a job's status, without quotes.
std::string shown(const cluster_scenario& cluster, const std::string& job,
                  std::string_view member) {
  const auto status = cluster.control({"status", job, "--json"});
  const auto name = fmt::format("\"{}\":", member);
  REQUIRE_THAT(status, Contains(name));
  const auto start = status.find_first_not_of(" \"", status.find(name) + name.size());
  return status.substr(start, status.find_first_of("\",", start) - start);
}

void wait_for_state(cluster_scenario& cluster, const std::string& job, std::string_view state) {
  cluster.wait_until(fmt::format("{} to be {}", job, state),
                     [&] { return shown(cluster, job, "state") == state; });
}

/// What a command that must be refused says.
std::string refusal_of(child_process command, int code = 2) {
  CHECK(command.wait() == code);
  return command.log();
}

void stop_and_start(cluster_node& node) {
  node.process().stop();
  node.start();
  node.wait_for_log("the API at");
}

} // namespace

TEST_CASE("a job that fails leaves the others alone, and each keeps its state", "[cluster][ha]") {
  loaded_copy healthy;
  copy_scenario small;
  small.source.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
  copy_scenario broken;
  broken.source.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1)");
  auto target = broken.prepare_target("CREATE TABLE t (id INT PRIMARY KEY, v INT CHECK (v < 9))");
  cluster_scenario cluster{2};
  auto& coordinator = cluster.coordinators[0];
  cluster.submit(healthy.job, {}, "healthy");
  cluster.submit(broken.job, {}, "broken");
  cluster.submit(small.job, {"--until-caught-up", "--wait"}, "small");
  healthy.wait_until_half_copied(cluster);
  broken.source.execute("INSERT INTO t VALUES (2, 10)");
  wait_for_state(cluster, "broken", "failed");
  healthy.finish_copy(cluster);
  healthy.wait_until_flowing(cluster);
  CHECK(shown(cluster, "healthy", "restarts") == "0");
  CHECK_THAT(refusal_of(cluster.start_client({"stop"})), Contains("broken, healthy, small"));
  CHECK_THAT(refusal_of(cluster.start_client({"remove", "healthy"})), Contains("is running"));
  CHECK_THAT(refusal_of(cluster.start_submitting(healthy.job, {}, "healthy")),
             Contains("is running"));
  job_definition locked_out{.source = small.job.source, .sink = small.job.sink};
  locked_out.source["password"] = "wrong";
  CHECK_THAT(refusal_of(cluster.start_submitting(locked_out, {}, "locked-out"), 1),
             Contains("denied"));
  cluster.control({"remove", "locked-out"});

  stop_and_start(coordinator);
  healthy.wait_until_flowing(cluster);
  CHECK(shown(cluster, "small", "state") == "finished");
  CHECK(shown(cluster, "broken", "state") == "failed");
  CHECK_THAT(shown(cluster, "broken", "error"), !Contains("null"));
  target.execute("ALTER TABLE t DROP CHECK t_chk_1");
  cluster.submit(broken.job, {}, "broken");
  cluster.wait_until("the mended job", [&] { return broken.differences().empty(); });
  cluster.control({"stop", "broken"});
  cluster.control({"remove", "small"});

  coordinator.start();
  healthy.wait_until_flowing(cluster);
  CHECK(shown(cluster, "broken", "state") == "stopped");
  CHECK_FALSE(fs::exists(coordinator.state_dir() / "jobs/small"));
  CHECK(fs::status(coordinator.state_dir() / "jobs/broken").permissions() == fs::perms::owner_all);
  healthy.settle(cluster);
  CHECK_THAT(cluster.logs() + cluster.status(), !Contains(writer_account().password));
  for (auto& worker : cluster.workers)
    CHECK_NOTHROW(worker.process().stop());
}

TEST_CASE("a job resumes with the catalog tables that it was submitted with", "[cluster][ha]") {
  sql_scenario job;
  job.source.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
  job.target.execute("CREATE TABLE t (id INT PRIMARY KEY)");
  cluster_scenario cluster{1};
  cluster.submit(
      {.script = job.catalogs() +
                 fmt::format("INSERT INTO dst.{0}.t SELECT * FROM src.{0}.t;", job.copy.database)});
  cluster.wait_until("the copy", [&] { return job.copy.target_rows("t") == 1; });
  job.source.execute("ALTER TABLE t ADD more INT");
  stop_and_start(cluster.coordinators[0]);
  job.source.execute("INSERT INTO t VALUES (2, 0)");
  cluster.wait_until("the new row", [&] { return job.copy.target_rows("t") == 2; });
  CHECK(shown(cluster, "job", "state") == "running");
}

TEST_CASE("a job's servers are checked when it is submitted", "[cluster][ha]") {
  copy_scenario copy;
  copy.job.source["password"] = copy.job.sink["password"] = "wrong";
  // With no worker, only the check can end it.
  const cluster_scenario cluster{0};
  auto client = cluster.start_submitting(copy.job, {"--wait"});
  CHECK(client.wait() == 1);
  CHECK_THAT(client.log(), Contains(reader_account().user) && Contains(writer_account().user));
}

TEST_CASE("savepoints move a job from one process to a cluster and back", "[cluster][ha]") {
  loaded_copy copy{true};
  cluster_scenario cluster{2};
  {
    auto alone = copy.job.start();
    copy.wait_until_half_copied(cluster);
    CHECK_THAT(refusal_of(cluster.start_submitting(copy.job, {"--from", copy.job.state_dir()})),
               Contains("a job is running from it"));
    alone.stop();
  }
  cluster.submit(copy.job, {"--from", copy.job.state_dir()});
  copy.finish_copy(cluster);
  copy.wait_until_flowing(cluster);

  const temp_dir savepoints;
  cluster.control({"savepoint", "--dir", savepoints / "live"});
  CHECK_THAT(refusal_of(cluster.start_client({"stop", "--savepoint", savepoints / "live"})),
             Contains("never overwrites"));
  copy.wait_until_flowing(cluster);
  fs::remove_all(copy.job.state_dir());
  cluster.control({"stop", "--savepoint", copy.job.state_dir()});
  {
    auto alone = copy.job.start();
    copy.wait_until_flowing(cluster);
    alone.stop();
  }

  CHECK_THAT(refusal_of(cluster.start_submitting(copy.job, {"--from", copy.job.state_dir()})),
             Contains("state of its own"));
  cluster.control({"remove"});
  cluster.submit(copy.job, {"--from", copy.job.state_dir()});
  copy.wait_until_flowing(cluster);
  copy.settle(cluster);
  CHECK(shown(cluster, "job", "rows_copied") == "0");
}

TEST_CASE("a rescale needs no new snapshot, and outlasts the coordinator", "[cluster][ha]") {
  loaded_copy copy{true};
  cluster_scenario cluster{2};
  const auto wait_for_writers = [&](int count) {
    cluster.wait_until("the new writers", [&] {
      const auto status = cluster.status();
      return status.find(fmt::format("writer {} ", count)) != std::string::npos &&
             status.find(fmt::format("writer {} ", count + 1)) == std::string::npos;
    });
  };
  cluster.submit(copy.job);
  copy.wait_until_half_copied(cluster);
  cluster.control({"rescale", "--parallelism", "2"});
  wait_for_writers(2);
  copy.finish_copy(cluster);
  copy.wait_until_flowing(cluster);
  // A worker's figures lag by up to a second, but are complete once its run has ended.
  cluster.control({"rescale", "--parallelism", "4"});
  wait_for_writers(4);
  copy.wait_until_flowing(cluster);
  const auto copied = shown(cluster, "job", "rows_copied");
  cluster.control({"rescale", "--parallelism", "3"});
  wait_for_writers(3);
  copy.wait_until_flowing(cluster);
  CHECK(shown(cluster, "job", "rows_copied") == copied);

  cluster.coordinators[0].start();
  wait_for_writers(3);
  copy.settle(cluster);
  CHECK(shown(cluster, "job", "rows_copied") == "0");
}

TEST_CASE("nodes refuse options that are unsafe or incomplete", "[cluster][ha]") {
  const temp_dir folder;
  const auto refusal = [&](const std::string& command, arguments flags) {
    if (command == "coordinator")
      flags.insert(flags.end(), {"--http", "127.0.0.1:0"});
    flags.insert(flags.begin(), {tailrace_program(), command, "--state-dir", folder / "state"});
    return refusal_of(child_process{flags});
  };
  const auto nobody = loopback_socket::bind();
  const auto here = loopback_address(nobody.port());
  CHECK_THAT(refusal("coordinator", {"--listen", "0.0.0.0:0"}), Contains("needs mutual TLS"));
  CHECK_THAT(refusal("worker", {"--join", here, "--listen", "[::]:0"}), Contains("mutual TLS"));
  CHECK_THAT(refusal("worker", {"--join", here + ",0.0.0.0:" + std::to_string(nobody.port())}),
             Contains("--join names 0.0.0.0"));
  CHECK_THAT(refusal("worker", {"--join", here, "--tls-ca", "ca.pem"}), Contains("all of"));
  CHECK_THAT(refusal("worker", {"--join", here, "--failure-timeout", "2"}), Contains("200ms"));
  CHECK_THAT(refusal("coordinator", {"--etcd", "http://" + here}), Contains("--shared-dir"));
  CHECK_THAT(refusal("coordinator",
                     {"--etcd", "http://me:hush@" + here, "--shared-dir", folder / "shared"}),
             Contains("no user") && !Contains("hush"));
}

} // namespace tailrace::testing
