// A snapshot of `orders`, joined with their buyers through each cache.

#include "drivers.hpp"
#include "statement.hpp"
#include "works/all.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tailrace::bench {
namespace {

/// The table in which every order finds its buyer.
struct buyers_table {
  explicit buyers_table(testbed& bed) {
    auto root = bed.source().connect("bench");
    root.execute("SET sql_log_bin = 0; CREATE TABLE buyers (id INT PRIMARY KEY, city VARCHAR(20));"
                 "INSERT INTO buyers SELECT DISTINCT buyer, CONCAT('city ', buyer) FROM orders");
    settle(bed.source(), {"buyers"});
  }
};

contestant with_buyers(contestant joiner) {
  joiner.enter = [enter = std::move(joiner.enter)](testbed& bed) {
    return [&bed, join = enter(bed)] {
      bed.fixture<buyers_table>();
      return join();
    };
  };
  return joiner;
}

/// Timed on a sample.
process_usage query_each_row(testbed& bed) {
  testing::mysql_client client(bed.to_source());
  const auto sample = client.column("SELECT buyer FROM orders LIMIT 20000");
  const statement select(client, "SELECT id, city FROM buyers WHERE id = ?");
  std::int64_t buyer = 0;
  MYSQL_BIND parameter{.buffer = &buyer, .buffer_type = MYSQL_TYPE_LONGLONG};
  select.check(mysql_stmt_bind_named_param(select.handle(), &parameter, 1, nullptr));
  const auto usage = timed([&] {
    for (const auto& id : sample) {
      buyer = std::stoll(id);
      select.check(mysql_stmt_execute(select.handle()) != 0 ||
                   mysql_stmt_fetch(select.handle()) != 0 ||
                   mysql_stmt_fetch(select.handle()) != MYSQL_NO_DATA);
    }
  });
  const auto scale = static_cast<double>(bed.load.size()) / static_cast<double>(sample.size());
  return {.elapsed = usage.elapsed * scale, .cpu = usage.cpu * scale};
}

entry joining(const std::string& strategy) {
  return passing_all([strategy](testbed& bed) {
    const auto table = [&](const std::string& name, testing::job_options options) {
      options.merge(mysql_options(bed.to_source()));
      options.erase("type");
      options.insert({{"connector", "mysql"}, {"database-name", "bench"}, {"table-name", name}});
      return with(options);
    };
    return by_sql(bed, input::tables,
                  fmt::format(R"(
CREATE TABLE o (id BIGINT, buyer INT, pt AS PROCTIME(), PRIMARY KEY (id) NOT ENFORCED) {};
CREATE TABLE buyers (id INT, city STRING, PRIMARY KEY (id) NOT ENFORCED) {};
CREATE TABLE joined (id BIGINT, city STRING, PRIMARY KEY (id) NOT ENFORCED)
  WITH ('connector' = 'blackhole');
INSERT INTO joined
  SELECT o.id, b.city FROM o JOIN buyers FOR SYSTEM_TIME AS OF o.pt AS b ON o.buyer = b.id)",
                              table("orders", {}),
                              table("buyers", {{"lookup.cache.strategy", strategy}})));
  });
}

} // namespace

work lookup_work() {
  std::vector<contestant> all{
      {"tailrace", joining("LRU")},           {"cache-none", joining("None")},
      {"cache-all", joining("ALL")},          {"cache-cdc", joining("CDC")},
      floor_of(10, each_run(query_each_row)), driver("flink-sql", 3, field::everyone, "lookup")};
  std::ranges::transform(all, all.begin(), with_buyers);
  return {"lookup", all};
}

} // namespace tailrace::bench
