// The works that time no rows: the wait for the first, and what a job costs while none comes.

#include "works/all.hpp"

#include <mysqld_error.h>

#include <thread>

namespace tailrace::bench {
namespace {

using namespace std::chrono_literals;

process_usage time_until(const command& job,
                         const std::function<bool(testing::child_process&)>& has_row) {
  const auto start = std::chrono::steady_clock::now();
  auto process = job.start();
  process.run_until("a first row", [&] { return has_row(process); });
  return {.elapsed = std::chrono::steady_clock::now() - start};
}

process_usage first_row_in_target(testbed& bed) {
  auto target = bed.target().connect("bench");
  const auto query = "SELECT 1 FROM " + bed.load.table_names().front() + " LIMIT 1";
  const auto has_row = [&](testing::child_process&) {
    try {
      return !target.rows(query).empty();
    } catch (const testing::sql_error& error) {
      if (error.code() != ER_NO_SUCH_TABLE)
        throw;
      return false;
    }
  };
  const auto usage =
      time_until(by_yaml(bed, input::tables, mysql_options(bed.to_target())), has_row);
  bed.empty_target();
  return usage;
}

process_usage first_line(testbed& bed) {
  return time_until(by_tail(bed, input::tables),
                    [](testing::child_process& tail) { return !tail.output().empty(); });
}

process_usage idle(testbed& bed) {
  constexpr auto watched = 5s;
  const auto job = by_yaml(bed, input::binlog, mysql_options(bed.to_target()));
  auto process = job.start({}, telling_its_id);
  process.run_until("its binlog stream", [&] {
    return !bed.source().sessions(testing::reader_account(), "command LIKE 'Binlog Dump%'").empty();
  });
  // Lets the rest of its start pass.
  std::this_thread::sleep_for(1s);
  const auto id = std::stoi(process.output());
  const auto before = cpu_of(id);
  std::this_thread::sleep_for(watched);
  const std::chrono::duration<double> used = cpu_of(id) - before;
  process.stop();
  bed.empty_target();
  return {.elapsed = used / watched.count(), .peak_bytes = process.usage().peak_bytes};
}

} // namespace

work first_row_work() {
  return {"first-row",
          {{"tailrace", each_run(first_row_in_target)}, {"tail", each_run(first_line)}},
          figure::delay,
          0.2};
}

work idle_work() {
  return {"idle", {{"tailrace", each_run(idle)}}, figure::share_of_a_core, 0.005};
}

} // namespace tailrace::bench
