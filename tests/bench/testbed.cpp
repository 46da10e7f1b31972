#include "testbed.hpp"

#include <fmt/format.h>

#include <utility>

namespace tailrace::bench {

void expect(std::string_view what, std::int64_t found, std::int64_t expected) {
  if (found != expected)
    throw std::runtime_error(fmt::format("{} {} instead of {}", found, what, expected));
}

testbed::testbed(servers& machines, workload chosen, bench_settings options)
    : load(std::move(chosen)), settings(std::move(options)), servers_(machines) {
  servers_.empty_source();
  auto root = source().connect("bench");
  for (const auto& table : load.table_names())
    root.execute(load.create_table(table));
  if (load.other_transactions > 0)
    root.execute("CREATE DATABASE others;" + load.create_table("others.t"));
  if (load.past != history::inserts)
    insert_rows();
  history_start_ = testing::binlog_end(root);
}

void testbed::write_history() {
  if (load.past == history::inserts)
    insert_rows();
  if (load.past == history::sysbench) {
    transactions_ = load.changes / 4;
    start_sysbench(transactions_).wait_for_success(longest_run);
  }
  settle(source(), load.table_names());
  if (load.other_transactions > 0)
    settle(source(), {"others.t"});
}

void testbed::insert_rows() {
  const auto tables = load.table_names();
  const auto step = load.rows_per_transaction;
  const auto per_table = (load.rows + step - 1) / step;
  const auto insert = [&](testing::mysql_client& client, std::size_t index) {
    const auto number = static_cast<std::int64_t>(index);
    const auto done = number % per_table * step;
    const auto count = std::min(step, load.rows - done);
    const auto into = [&](std::string_view table, std::int64_t offset) {
      client.execute(
          fmt::format("INSERT INTO {} SELECT {} FROM (SELECT n + {} AS id FROM {}) AS ids", table,
                      load.table().values, offset, testing::numbers(count)));
    };
    for (std::int64_t other = 0; other < load.other_transactions; ++other)
      into("others.t", (number * load.other_transactions + other) * step);
    into(tables.at(number / per_table), done);
  };
  auto plain = to_source(admin_account());
  plain.tls = false;
  share_out(plain, 4, per_table * load.tables, insert);
  transactions_ = per_table * load.tables * (1 + load.other_transactions);
}

testing::child_process testbed::start_sysbench(std::int64_t transactions, int per_second) const {
  return testing::child_process{
      {"sysbench", "oltp_write_only", "--db-driver=mysql", "--mysql-host=127.0.0.1",
       fmt::format("--mysql-port={}", source().port()), "--mysql-user=" + admin_account().user,
       "--mysql-password=" + admin_account().password, "--mysql-db=bench",
       fmt::format("--tables={}", load.tables), fmt::format("--table-size={}", load.rows),
       "--rand-type=" + load.distribution, "--rand-seed=1", "--threads=4", "--time=0",
       fmt::format("--events={}", transactions), fmt::format("--rate={}", per_second), "run"}};
}

const testing::mysql_server& testbed::target() {
  const auto& server = servers_.target();
  if (!std::exchange(uses_target_, true))
    server.connect().execute(fmt::format("SET GLOBAL local_infile = {:d}", load.local_infile));
  return server;
}

testing::client_settings testbed::connection(std::uint16_t port, testing::account login) const {
  return {.port = port, .login = std::move(login), .database = "bench", .tls = load.tls};
}

testing::client_settings testbed::to_source(testing::account login) const {
  return connection(source().port(), std::move(login));
}

testing::client_settings testbed::to_target(testing::account login) {
  const auto port = target().port();
  if (load.distance.count() > 0 && !relay_)
    relay_ = std::make_unique<testing::tcp_relay>(port, load.distance);
  return connection(relay_ ? relay_->port() : port, std::move(login));
}

bool testbed::target_equals_source() {
  const auto query = fmt::format("CHECKSUM TABLE {}", fmt::join(load.table_names(), ", "));
  auto root = source().connect("bench");
  const auto end = testing::binlog_end(root);
  if (const auto now = end.file + end.offset; std::exchange(checksummed_at_, now) != now)
    checksums_ = root.rows(query);
  return target().connect("bench").rows(query) == checksums_;
}

void testbed::empty_target() {
  if (uses_target_)
    servers_.empty_target();
}

void testbed::end_work() {
  fixtures_.clear();
  empty_target();
}

} // namespace tailrace::bench
