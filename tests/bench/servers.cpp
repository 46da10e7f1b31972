#include "servers.hpp"

#include "support/binlog.hpp"

#include <fmt/format.h>

#include <future>

namespace tailrace::bench {
namespace {

testing::server_settings roomy(testing::arguments flags) {
  flags.insert(flags.end(),
               {"--innodb-buffer-pool-size=5G", "--loose-innodb-redo-log-capacity=1G"});
  return {.flags = std::move(flags)};
}

void add_admin(const testing::mysql_server& server) {
  server.connect().execute(fmt::format(
      "SET sql_log_bin = 0; CREATE USER {0} IDENTIFIED BY '{1}'; GRANT ALL ON *.* TO {0}",
      admin_account().user, admin_account().password));
}

void empty(const testing::mysql_server& server) {
  auto root = server.connect();
  // Or each table that is dropped would wait for the disk.
  const testing::scoped_global hurry{server, "innodb_flush_log_at_trx_commit", "2"};
  root.execute("SET sql_log_bin = 0; DROP DATABASE IF EXISTS bench; DROP DATABASE IF EXISTS others;"
               "DROP DATABASE IF EXISTS tailrace; CREATE DATABASE bench");
  testing::purge_binlog(root);
}

} // namespace

servers::servers() : source_(roomy({})) {
  add_admin(source_);
}

const testing::mysql_server& servers::target() {
  if (!target_) {
    target_.emplace(roomy({"--innodb-flush-method=fsync", "--innodb-flush-log-at-trx-commit=1",
                           "--innodb-doublewrite=1", "--sync-binlog=1"}));
    add_admin(*target_);
    empty_target();
  }
  return *target_;
}

void servers::empty_source() const {
  empty(source_);
}

void servers::empty_target() const {
  if (target_)
    empty(*target_);
}

testing::account admin_account() {
  return {.user = "bench_admin", .password = "hush-Vb3admin"};
}

void share_out(const testing::client_settings& server, std::size_t connections, std::size_t count,
               const std::function<void(testing::mysql_client&, std::size_t)>& work) {
  connections = std::min(connections, count);
  std::vector<std::future<void>> threads;
  threads.reserve(connections);
  for (std::size_t share = 0; share < connections; ++share)
    threads.push_back(std::async(std::launch::async, [&, share] {
      testing::mysql_client client(server);
      for (auto next = count * share / connections; next < count * (share + 1) / connections;
           ++next)
        work(client, next);
    }));
  for (auto& thread : threads)
    thread.get();
}

void settle(const testing::mysql_server& server, const std::vector<std::string>& tables) {
  auto root = server.connect("bench");
  for (const auto& table : tables)
    root.execute(
        fmt::format("ANALYZE LOCAL TABLE {0}; FLUSH TABLES {0} FOR EXPORT; UNLOCK TABLES", table));
}

} // namespace tailrace::bench
