// The works that copy the source's tables into the target.

#include "floors.hpp"
#include "mydumper.hpp"
#include "works/all.hpp"

#include <fmt/format.h>

namespace tailrace::bench {
namespace {

process_usage copy_by_floor(testbed& bed) {
  const auto& files = bed.fixture<ready_files>();
  bed.target();
  return bed.into_target([&] { return timed([&] { files.write_to_target(); }); });
}

/// For the interfaces that create no table.
process_usage fill_tables(testbed& bed, const command& job) {
  create_tables(bed);
  return bed.into_target([&] { return job.run(bed.load.size()); });
}

entry inserting(const std::string& query) {
  return each_run([query](testbed& bed) {
    return fill_tables(bed, by_sql(bed, input::tables,
                                   fmt::format("CREATE CATALOG dst {};\nINSERT INTO dst.bench.t {}",
                                               with(mysql_options(bed.to_target())), query)));
  });
}

process_usage copy_by_library(testbed& bed) {
  return fill_tables(bed, by_library(bed, input::tables, bed.to_target()));
}

} // namespace

process_usage copy_by_yaml(testbed& bed) {
  const auto job = by_yaml(bed, input::tables, mysql_options(bed.to_target()));
  return bed.into_target([&] { return job.run(bed.load.size()); });
}

work copy_work() {
  return {"copy",
          {{"tailrace", each_run(copy_by_yaml)},
           {"sql", inserting("SELECT * FROM given"), field::everyone},
           {"library", each_run(copy_by_library), field::everyone},
           {"cluster", each_run(copy_by_cluster), field::everyone},
           floor_of(0.75, each_run(copy_by_floor)),
           mydumper_with_myloader(2)}};
}

work union_work() {
  return {"union",
          {{"tailrace", inserting("SELECT * FROM given WHERE id % 2 = 0 "
                                  "UNION ALL SELECT * FROM given WHERE id % 2 = 1")},
           floor_of(0, each_run(copy_by_floor))}};
}

} // namespace tailrace::bench
