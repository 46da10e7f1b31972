#include "support/chunked_copy.hpp"
#include "support/seed.hpp"
#include "support/write_load.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <random>

namespace tailrace::testing {
namespace {

child_process start_on_small_table(copy_scenario& copy) {
  slot_table{}.create(copy.source);
  return copy.job.start();
}

/// Changes enough rows to reach every writer, and checks that `run` delivers them.
void check_still_follows(copy_scenario& copy, child_process& run) {
  copy.source_server.connect(copy.database)
      .execute("UPDATE t SET payload = payload + 1; DELETE FROM t ORDER BY k0 LIMIT 10");
  CHECK_NOTHROW(copy.wait_until_equal(run));
}

} // namespace

TEST_CASE("a link that dies in the read of a keyless table does not block DDL on the source",
          "[connections]") {
  copy_scenario copy;
  copy.source.execute("CREATE TABLE t (a INT); INSERT INTO t VALUES (1), (1), (2)");
  mysql_proxy proxy(copy.job.source);
  copy.job.source["heartbeat.interval"] = "200ms";
  copy.job.source["binlog.session.network.timeout"] = "2s";
  const auto trap =
      proxy.set_trap({.action = trap_action::hold_reply, .patterns = {"`t` WHERE TRUE"}});
  auto run = copy.job.start();
  run.run_until("the read", [&] { return proxy.caught(trap) > 0; });
  proxy.freeze();
  proxy.release(trap);
  CHECK_NOTHROW(copy.source.execute("SET lock_wait_timeout = 20; ALTER TABLE t ADD b INT"));
  CHECK_NOTHROW(copy.wait_until_equal(run));
}

TEST_CASE("reads that wait for a locked table do not outlive their connections", "[connections]") {
  copy_scenario copy;
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
  mysql_proxy proxy(copy.job.source);
  copy.job.source["heartbeat.interval"] = "200ms";
  copy.job.source["binlog.session.network.timeout"] = "2s";
  auto locker = copy.source_server.connect(copy.database);
  locker.execute("LOCK TABLES t WRITE");
  const auto waiting = [&] {
    return copy.source.number("SELECT COUNT(*) FROM information_schema.processlist WHERE state = "
                              "'Waiting for table metadata lock'");
  };
  auto run = copy.job.start();
  run.run_until("a read that waits", [&] { return waiting() > 0; });
  proxy.freeze();
  run.kill();
  CHECK(holds_within(patience, [&] { return waiting() == 0; }));
}

TEST_CASE("F15: a binlog connection that falls silent is replaced", "[connections]") {
  copy_scenario copy;
  mysql_proxy proxy(copy.job.source);
  copy.job.source["heartbeat.interval"] = "200ms";
  auto run = start_on_small_table(copy);
  copy.wait_until_equal(run);

  proxy.freeze();
  const auto frozen_at = std::chrono::steady_clock::now();
  check_still_follows(copy, run);
  CHECK(std::chrono::steady_clock::now() - frozen_at < 15s);
}

TEST_CASE("F15: idle connections that the servers have closed are replaced", "[connections]") {
  const scoped_global source_timeout(shared_source(), "wait_timeout", "1");
  const scoped_global target_timeout(shared_target(), "wait_timeout", "1");
  copy_scenario copy;
  auto run = start_on_small_table(copy);
  copy.wait_until_equal(run);

  // A job may keep its connections alive instead; then the wait runs out, which is as good.
  std::ignore = holds_within(3s, [&] {
    return copy.source_server.sessions(reader_account(), "command = 'Sleep'").empty() &&
           copy.target_server.sessions(writer_account()).empty();
  });
  check_still_follows(copy, run);
}

TEST_CASE("rows and events that just fill a packet arrive whole", "[connections]") {
  copy_scenario copy;
  copy.job.source["jdbc.properties.sslMode"] = GENERATE("REQUIRED", "DISABLED");
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB)");
  // `framing` is what the message has besides the value.
  const auto insert_around_limit = [&](int framing) {
    constexpr int full_packet = 0xff'ffff;
    for (const int beyond : {-1, 0, 1})
      copy.source.execute(
          fmt::format("INSERT INTO t VALUES ({}, CONCAT('<', REPEAT('x', {}), '>'))",
                      framing + beyond, full_packet - framing + beyond - 2));
  };
  insert_around_limit(10);
  copy.job.catch_up();
  insert_around_limit(45);
  copy.job.catch_up();
  const auto sql = "SELECT CONCAT_WS(' ', id, LENGTH(b), CRC32(b)) FROM t ORDER BY id";
  CHECK(copy.target_server.connect(copy.database).column(sql) == copy.source.column(sql));
}

TEST_CASE("F17: of two jobs with one server id, one stops and names the option", "[connections]") {
  copy_scenario copy;
  copy.job.source["server-id"] = "7101";
  job_file rival({.source = copy.job.source, .sink = {{"type", "blackhole"}}});
  auto first = start_on_small_table(copy);
  first.run_until_logged("following the binlog");
  auto second = rival.start();

  wait_until("one of the jobs to stop", [&] { return !first.running() || !second.running(); });
  auto& loser = first.running() ? second : first;
  CHECK(loser.wait() == 1);
  CHECK_THAT(loser.log(), Catch::Contains("server-id"));
}

TEST_CASE("connections cut in both phases, under writes, lose nothing", "[connections]") {
  const bool cuts_source = GENERATE(true, false);
  CAPTURE(cuts_source, test_seed());
  std::mt19937 random(test_seed());
  const slot_table table{.slots = 4000};
  chunked_copy copy(20);
  mysql_proxy to_target(copy.job.sink);
  auto& link = cuts_source ? copy.proxy : to_target;
  table.create(copy.source);
  write_load writers(copy, table);

  auto trap = copy.hold_chunks(10);
  auto run = copy.job.start();
  for (int cuts = 0; cuts < 2; ++cuts) {
    copy.wait_until_held(run, trap);
    link.cut();
    copy.proxy.release(std::exchange(trap, copy.hold_chunks(random() % 30)));
  }
  copy.proxy.release(trap);
  run.run_until_logged("snapshot complete");
  for (int cuts = 0; cuts < 2; ++cuts) {
    writers.wait_for_commits(static_cast<int>(50 + random() % 300));
    link.cut();
  }
  writers.stop();
  CHECK_NOTHROW(copy.wait_until_equal(run));
}

TEST_CASE("a write whose reply is lost is repeated without harm", "[connections]") {
  const auto* local_infile = GENERATE("ON", "OFF");
  CAPTURE(local_infile);
  copy_scenario copy;
  const scoped_global loading(copy.target_server, "local_infile", local_infile);
  mysql_proxy proxy(copy.job.sink);
  auto run = start_on_small_table(copy);
  copy.wait_until_equal(run);

  for (const auto* statement : {"DELETE", "payload"}) {
    const auto lost = proxy.set_trap({.action = trap_action::drop_reply, .patterns = {statement}});
    check_still_follows(copy, run);
    run.run_until("a reply to drop", [&] { return proxy.caught(lost) == 1; });
  }
  check_still_follows(copy, run);
}

TEST_CASE("a write that loses a deadlock is repeated", "[connections]") {
  copy_scenario copy;
  copy.job.pipeline["parallelism"] = "1";
  auto run = start_on_small_table(copy);
  copy.wait_until_equal(run);

  // InnoDB sacrifices the transaction that has changed fewer rows, which is to be the job's.
  auto rival = copy.target_server.connect(copy.database);
  rival.execute("BEGIN; UPDATE t SET payload = 0 WHERE k0 >= 5");
  copy.source.execute("UPDATE t SET payload = -payload WHERE k0 <= 5");
  run.run_until("a wait for the rival's lock",
                [&] { return rival.status("Innodb_row_lock_current_waits") > 0; });
  rival.execute("UPDATE t SET payload = 0 WHERE k0 < 5; ROLLBACK");
  CHECK(rival.number("SELECT count FROM information_schema.innodb_metrics "
                     "WHERE name = 'lock_deadlocks'") > 0);
  check_still_follows(copy, run);
}

TEST_CASE("the job carries on after either server has crashed and come back", "[connections]") {
  const bool gtids = GENERATE(true, false);
  CAPTURE(gtids);
  mysql_server source({.gtids = gtids});
  mysql_server target;
  copy_scenario copy(source, target);
  auto run = start_on_small_table(copy);
  copy.wait_until_equal(run);

  for (auto* server : {&source, &target}) {
    server->kill();
    server->start();
    check_still_follows(copy, run);
  }
}

} // namespace tailrace::testing
