#include "workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tailrace::bench {

using namespace std::chrono_literals;

std::vector<std::string> workload::table_names() const {
  std::vector<std::string> names;
  for (std::int64_t number = 1; number <= tables; ++number)
    names.push_back(table().name + (tables > 1 ? std::to_string(number) : ""));
  return names;
}

std::string workload::create_table(std::string_view table_name) const {
  return fmt::format("CREATE TABLE {} ({})", table_name, table().columns);
}

workload workload::scaled(double factor) const {
  auto made = *this;
  for (auto* count : {tables > rows ? &made.tables : &made.rows, &made.changes})
    if (*count > 0)
      *count = std::max<std::int64_t>(20, std::llround(static_cast<double>(*count) * factor));
  return made;
}

const std::vector<workload>& workloads() {
  static const std::vector<workload> all{
      {.name = "orders",
       .works = {"binlog", "snapshot", "copy", "project", "filter", "json", "json-snapshot",
                 "first-row", "idle", "union", "kafka", "verify", "cluster"},
       .rows = 2'000'000,
       .entrants = field::everyone,
       .has_goals = true},
      {.name = "no-infile",
       .works = {"copy"},
       .rows = 1'000'000,
       .local_infile = false,
       .has_goals = true,
       .floor_goal = 0.85},
      {.name = "no-tls", .rows = 2'000'000, .tls = false, .has_goals = true},
      {.name = "purchases",
       .works = {"lookup"},
       .shape_name = "purchases",
       .rows = 2'000'000,
       .entrants = field::everyone,
       .has_goals = true},
      {.name = "dozen", .works = {"cluster"}, .rows = 166'667, .tables = 12, .has_goals = true},
      {.name = "sysbench",
       .works = {"backlog"},
       .shape_name = "sysbench",
       .rows = 100'000,
       .tables = 4,
       .past = history::sysbench,
       .changes = 400'000,
       .has_goals = true},
      {.name = "steady",
       .works = {"latency"},
       .shape_name = "sysbench",
       .rows = 25'000,
       .tables = 4,
       .past = history::none,
       .changes = 34'000,
       .entrants = field::everyone,
       .has_goals = true},
      {.name = "sysbench-uniform",
       .works = {"backlog"},
       .shape_name = "sysbench",
       .rows = 100'000,
       .tables = 4,
       .past = history::sysbench,
       .changes = 100'000,
       .distribution = "uniform"},
      {.name = "single-row", .works = {"binlog"}, .rows = 250'000, .rows_per_transaction = 1},
      {.name = "other-tables",
       .works = {"binlog"},
       .rows = 100'000,
       .rows_per_transaction = 100,
       .other_transactions = 19},
      {.name = "narrow", .shape_name = "narrow", .rows = 5'000'000},
      {.name = "wide", .shape_name = "wide", .rows = 100'000},
      {.name = "documents", .shape_name = "documents", .rows = 200'000},
      {.name = "blobs", .shape_name = "blobs", .rows = 5000, .rows_per_transaction = 20},
      {.name = "uuid-key",
       .works = {"snapshot", "copy"},
       .shape_name = "uuid-key",
       .rows = 500'000},
      {.name = "composite-key",
       .works = {"snapshot", "copy"},
       .shape_name = "composite-key",
       .rows = 500'000},
      {.name = "keyless", .works = {"snapshot", "copy"}, .shape_name = "keyless", .rows = 500'000},
      {.name = "indexed", .works = {"copy"}, .shape_name = "indexed", .rows = 300'000},
      {.name = "distant", .works = {"copy"}, .rows = 500'000, .distance = 5ms},
      {.name = "tiny", .rows = 1000},
      {.name = "tables-500", .rows = 100, .tables = 500, .entrants = field::floors},
      {.name = "tables-5000", .rows = 100, .tables = 5000, .tenfold_of = "tables-500"},
      {.name = "huge", .rows = 20'000'000, .entrants = field::floors, .tenfold_of = "orders"},
  };
  return all;
}

} // namespace tailrace::bench
