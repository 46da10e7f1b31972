// Jobs do in a cluster what they do in one process, and only the right nodes get in.

#include "actors/cluster/node.hpp"
#include "support/certificates.hpp"
#include "support/loaded_copy.hpp"
#include "support/sql_case.hpp"
#include "support/sql_scenario.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

namespace tailrace::testing {
namespace {

using Catch::Contains;

arguments tls_flags(const certificates& own, const certificates& trusted) {
  return {"--tls-cert", own.certificate, "--tls-key", own.key, "--tls-ca", trusted.authority};
}

void catch_up(cluster_scenario& cluster, const job_definition& job, const std::string& name) {
  auto client = cluster.start_submitting(job, {"--until-caught-up", "--wait"}, name);
  const int code = client.wait();
  INFO(client.log() + cluster.logs());
  REQUIRE(code == 0);
}

void check_cases(const std::vector<std::string>& names) {
  cluster_scenario cluster{3};
  for (const auto& name : names) {
    CAPTURE(name);
    copy_scenario copy;
    CHECK(run_case(load_case(name), copy, &copy_scenario::differences,
                   [&] { catch_up(cluster, copy.job, name); }) == "");
  }
}

} // namespace

TEST_CASE("hard data and schema changes cross the nodes of a cluster", "[cluster]") {
  check_cases({"big-blobs-over-one-packet", "ddl-column-order-and-renames",
               "ddl-primary-key-changes", "ddl-create-rename-drop-truncate",
               "foreign-key-delete-cascade", "gh-ost-cut-over", "keyless-table-with-duplicates",
               "row-image-minimal-and-noblob", "unique-key-value-swaps"});
}

TEST_CASE("every case passes in a cluster", "[.][soak][cluster]") {
  check_cases(case_names());
}

TEST_CASE("one table is read by all workers, and each row is counted once", "[cluster]") {
  copy_scenario copy;
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT n FROM " +
                      numbers(1000));
  copy.job.source["scan.incremental.snapshot.chunk.size"] = "50";
  cluster_scenario cluster{3};
  cluster.submit(copy.job);
  cluster.wait_until("the count", [&] {
    const auto status = cluster.status();
    return std::ranges::all_of(std::array{"read", "copied", "written"}, [&](const char* verb) {
      return RE2::PartialMatch(status, fmt::format(R"("rows_{}":\s*1000,)", verb));
    });
  });
  CHECK(cluster.workers_with("reader").size() == 3);
  CHECK(copy.differences() == "");
}

TEST_CASE("parked chunks that a schema change makes void are read again", "[cluster]") {
  loaded_copy copy;
  cluster_scenario cluster{3};
  cluster.submit(copy.job);
  copy.wait_until_half_copied(cluster);
  copy.source.execute("ALTER TABLE t ADD KEY (payload); ALTER TABLE u ADD more INT DEFAULT 7");
  cluster.wait_until("the change",
                     [&] { return cluster.status().find("more") != std::string::npos; });
  copy.finish_copy(cluster);
  copy.settle(cluster);
  CHECK(cluster.coordinators[0].times_logged("restarting") == 0);
}

TEST_CASE("keyed state that a new worker must fetch gives the same retractions", "[cluster]") {
  sql_scenario job;
  job.source.execute(fmt::format(
      "CREATE TABLE buyers (id INT PRIMARY KEY, city VARCHAR(20));"
      "INSERT INTO buyers SELECT n, CONCAT('city ', n) FROM {};"
      "CREATE TABLE orders (id INT PRIMARY KEY, buyer INT, at TIMESTAMP NULL);"
      "INSERT INTO orders SELECT n, 1 + n % 50, '2024-03-31 01:30:00' + INTERVAL n MINUTE FROM {}",
      numbers(50), numbers(30'000)));
  job.target.execute("CREATE TABLE joined (id INT, city VARCHAR(20), at TIMESTAMP NULL,"
                     "PRIMARY KEY (city, id))");
  const job_definition definition{
      .script =
          "SET 'table.local-time-zone' = 'Europe/Berlin';" + job.catalogs() +
          fmt::format("INSERT INTO dst.{0}.joined SELECT o.id, b.city, o.`at` FROM "
                      "src.{0}.orders o JOIN src.{0}.buyers FOR SYSTEM_TIME AS OF PROCTIME() b "
                      "ON o.buyer = b.id;",
                      job.copy.database)};
  cluster_scenario cluster{2};
  catch_up(cluster, definition, "job");
  // Only the state knows under which cities the orders were written.
  job.source.execute(
      "UPDATE buyers SET city = CONCAT('town ', id);"
      "DELETE FROM orders WHERE id % 3 = 0; UPDATE orders SET buyer = buyer % 50 + 1");
  catch_up(cluster, definition, "job");
  const bool is_equal =
      job.target_rows("SELECT id, city, at FROM joined") ==
      job.source_rows("SELECT o.id, city, at FROM orders o JOIN buyers b ON buyer = b.id");
  CHECK(is_equal);
}

TEST_CASE("a job on catalog tables outlasts their changes and a new run", "[cluster]") {
  sql_scenario job;
  job.source.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3));"
                     "INSERT INTO t VALUES (1, 'a')");
  job.target.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, v VARCHAR(9))");
  const auto selecting = [&](std::string_view columns) {
    return job_definition{.script = job.catalogs() +
                                    fmt::format("INSERT INTO dst.{0}.t SELECT {1} FROM src.{0}.t;",
                                                job.copy.database, columns)};
  };
  const auto wait_for = [&](cluster_scenario& cluster, std::string_view rows) {
    cluster.wait_until(rows, [&] { return job.target_rows("SELECT * FROM t") == rows; });
  };
  cluster_scenario cluster{1};
  cluster.submit(selecting("*"));
  wait_for(cluster, "1,a");
  job.source.execute("ALTER TABLE t MODIFY v VARCHAR(9), ADD more INT");
  cluster.workers[0].start();
  job.source.execute("INSERT INTO t VALUES (2, 'longer', 0)");
  wait_for(cluster, "1,a 2,longer");

  cluster.control({"stop"});
  job.source.execute("INSERT INTO t VALUES (3, 'c', 0)");
  catch_up(cluster, selecting("id, v"), "job");
  CHECK(job.target_rows("SELECT * FROM t") == "1,a 2,longer 3,c");
}

TEST_CASE("a target that takes nothing holds up no other job on the same workers", "[cluster]") {
  const std::string table = "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)";
  const auto fill = "INSERT INTO t SELECT n, REPEAT('x', 2000) FROM " + numbers(30'000);
  cluster_scenario cluster{2};
  copy_scenario stalled;
  stalled.source.execute(table);
  auto holder = stalled.prepare_target(table);
  cluster.submit(stalled.job, {}, "stalled");
  cluster.coordinators[0].wait_for_log("following the binlog");
  holder.execute("LOCK TABLES t READ");
  stalled.source.execute(fill);

  copy_scenario other;
  other.source.execute(table + ";" + fill);
  catch_up(cluster, other.job, "other");
  CHECK(other.differences() == "");
  CHECK(stalled.target_rows("t") == 0);
  holder.execute("UNLOCK TABLES");
  cluster.wait_until("the stalled rows", [&] { return stalled.target_rows("t") == 30'000; });
}

TEST_CASE("only nodes with a certificate of the cluster's authority get in", "[cluster]") {
  const certificates ours;
  const certificates foreign;
  cluster_scenario cluster{std::nullopt};
  auto& coordinator = cluster.add_coordinator(tls_flags(ours, ours));
  for (const auto& flags : {arguments{}, tls_flags(foreign, ours), tls_flags(ours, foreign)}) {
    auto& stranger = cluster.add_worker(flags).process();
    CHECK(stranger.wait() == 1);
    CHECK_THAT(stranger.log(), Contains("certificate") && Contains("--tls-ca"));
  }
  CHECK(coordinator.times_logged("has joined") == 0);

  cluster.add_worker(tls_flags(ours, ours));
  cluster.add_worker(tls_flags(ours, ours));
  coordinator.wait_for_log("has joined", 2);
  // A connection that fails ends no other.
  for (int i = 0; i < 3; ++i)
    CHECK(cluster.add_worker(tls_flags(foreign, ours)).process().wait() == 1);
  CHECK(coordinator.times_logged("is gone") == 0);
  copy_scenario copy;
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, v TEXT);"
                      "INSERT INTO t SELECT n, REPEAT('x', 200) FROM " +
                      numbers(50'000));
  catch_up(cluster, copy.job, "job");
  CHECK(copy.differences() == "");
}

TEST_CASE("a key that is not the certificate's is refused at the start", "[cluster]") {
  const certificates ours;
  const certificates foreign;
  cluster_scenario cluster{0};
  auto& worker = cluster
                     .add_worker({"--tls-cert", ours.certificate, "--tls-key", foreign.key,
                                  "--tls-ca", ours.authority})
                     .process();
  CHECK(worker.wait() == 2);
  CHECK_THAT(worker.log(), Contains("the certificate's own key"));
}

TEST_CASE("a worker of another release is refused by name", "[cluster]") {
  cluster_scenario cluster{0};
  const temp_dir folder;
  worker_options options{{.listen = {"127.0.0.1"}, .version = "tailrace 99.1"}};
  options.coordinators = {{"127.0.0.1", cluster.join_ports[0]}};
  options.state_dir = folder.path();
  const auto refusal = worker_node{options}.wait_for_refusal(patience);
  REQUIRE(refusal);
  CHECK_THAT(refusal.value().what(),
             Contains("is tailrace 99.1") && Contains("the coordinator is tailrace 0."));
  cluster.coordinators[0].wait_for_log("is tailrace 99.1");
  CHECK(cluster.coordinators[0].times_logged("has joined") == 0);
}

} // namespace tailrace::testing
