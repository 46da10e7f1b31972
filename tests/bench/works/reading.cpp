// The works that read the source and keep nothing: plainly, through expressions, and as JSON.

#include "drivers.hpp"
#include "floors.hpp"
#include "mydumper.hpp"
#include "works/all.hpp"

#include <utility>

namespace tailrace::bench {
namespace {

entry discarding(input from) {
  return passing_all([from](testbed& bed) { return by_yaml(bed, from, blackhole); });
}

entry printing(input from, const std::string& format) {
  return passing_all([from, format](testbed& bed) {
    return by_yaml(bed, from, {{"type", "stdout"}, {"format", format}});
  });
}

/// `rivals`, after tailrace through each interface that can discard rows.
std::vector<contestant> interfaces_and(input from, const std::vector<contestant>& rivals) {
  std::vector<contestant> all{
      {"tailrace", discarding(from)},
      {"sql", passing_all([from](testbed& bed) { return by_query(bed, from); }), field::everyone},
      {"library", passing_all([from](testbed& bed) { return by_library(bed, from); }),
       field::everyone}};
  all.insert(all.end(), rivals.begin(), rivals.end());
  return all;
}

/// Its lines are counted in a run of their own, since the counting would share the cores.
entry tailing(input from) {
  return [from](testbed& bed) {
    return [&bed, tail = by_tail(bed, from), is_counted = false]() mutable {
      if (!std::exchange(is_counted, true)) {
        auto counter = tail.start({"--until-caught-up"}, R"("$@" | wc -l)");
        finish(counter);
        expect("lines", std::stoll(counter.output()), bed.load.size());
      }
      return tail.run(std::nullopt);
    };
  };
}

std::int64_t but_each_tenth(std::int64_t rows) {
  return rows - rows / 10;
}

entry filtering(command (*make)(testbed&)) {
  return [make](testbed& bed) {
    return [job = make(bed), rows = but_each_tenth(bed.load.size())] { return job.run(rows); };
  };
}

command doubling(const testbed& bed, const std::string& condition) {
  return by_query(bed, input::binlog, "SELECT *, id * 2 FROM given " + condition, "(twice BIGINT)");
}

command transforming(testbed& bed) {
  auto job = pipeline(bed, input::binlog, blackhole);
  job.rules = R"(transform:
  - source-table: bench.t
    projection: \*, id * 2 AS twice
    filter: id % 10 <> 0
)";
  return {bed, input::binlog, job};
}

} // namespace

work binlog_work() {
  const auto fetch = [](testbed& bed) { return timed([&] { fetch_binlog(bed); }); };
  return {"binlog",
          interfaces_and(input::binlog, {floor_of(0.60, each_run(fetch)),
                                         driver("binlog-java", 2, field::quick_peers, "binlog"),
                                         driver("go-mysql", 2, field::quick_peers, "binlog"),
                                         driver("mysql-common", 2, field::quick_peers, "binlog"),
                                         driver("debezium", 20, field::everyone, "binlog"),
                                         driver("flink-cdc", 20, field::everyone, "binlog")})};
}

work snapshot_work() {
  const auto select = [](testbed& bed) {
    const auto& reader = bed.fixture<bare_reader>();
    return timed([&] { reader.select_rows(); });
  };
  return {"snapshot",
          interfaces_and(input::tables, {floor_of(0.80, each_run(select)), mydumper(2),
                                         driver("debezium", 5, field::everyone, "snapshot"),
                                         driver("flink-cdc", 5, field::everyone, "snapshot")})};
}

work project_work() {
  return {"project",
          {{"tailrace", passing_all([](testbed& bed) { return doubling(bed, ""); })},
           floor_of(0.80, discarding(input::binlog)),
           driver("flink-sql", 3, field::everyone, "project")}};
}

work filter_work() {
  return {
      "filter",
      {{"tailrace", filtering([](testbed& bed) { return doubling(bed, "WHERE id % 10 <> 0"); })},
       {"yaml", filtering(transforming)},
       floor_of(0.80, discarding(input::binlog)),
       driver("flink-sql", 3, field::everyone, "filter", but_each_tenth)}};
}

work json_work() {
  std::vector<contestant> all{{"tailrace", printing(input::binlog, "debezium")},
                              {"tail", tailing(input::binlog), field::everyone}};
  for (const auto* format : {"json", "debezium-json", "canal-json", "maxwell-json", "canal"})
    all.push_back({std::string{"as-"} + format, printing(input::binlog, format), field::everyone});
  all.insert(all.end(), {floor_of(0.50, discarding(input::binlog)),
                         driver("debezium", 20, field::everyone, "json")});
  return {"json", all};
}

work json_snapshot_work() {
  return {"json-snapshot",
          {{"tailrace", printing(input::tables, "debezium")},
           {"tail", tailing(input::tables), field::everyone},
           floor_of(0.50, discarding(input::tables))}};
}

} // namespace tailrace::bench
