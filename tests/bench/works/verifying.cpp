// `verify` on two servers whose tables differ in three rows, beside a snapshot read of each.

#include "floors.hpp"
#include "support/verify_run.hpp"
#include "works/all.hpp"

#include <fmt/format.h>

namespace tailrace::bench {
namespace {

class two_sides {
public:
  explicit two_sides(testbed& bed) : bed_(bed) {
    ready_files{bed}.write_to_target();
    bed.target().connect("bench").execute(fmt::format(
        "SET sql_mode = ''; UPDATE t SET id = 0 WHERE id = {}; UPDATE t SET {} = 1 WHERE id = {}",
        bed.load.rows / 3, columns_.at(1), bed.load.rows));
    settle(bed.target(), {"t"});
    print_costs();
  }

  [[nodiscard]] process_usage read_both() const {
    auto job = pipeline(bed_, input::tables, blackhole);
    const auto read = [&] { return command{bed_, input::tables, job}.run(bed_.load.size()); };
    const auto source = read();
    job.source["port"] = std::to_string(bed_.to_target().port);
    return in_turn(source, read());
  }

  [[nodiscard]] process_usage verify() const {
    testing::job_file compared{pipeline(bed_, input::tables, mysql_options(bed_.to_target()))};
    compared.launcher = bed_.settings.launching();
    const auto found = testing::verify_run{compared}.end(longest_run);
    if (found.lines.size() != 3)
      throw std::runtime_error("verify has not found three rows: " + testing::complaints(found));
    return found.usage;
  }

private:
  /// Prints what some ways to check a range cost the server in CPU time, which a loaded machine
  /// blurs less than the clock.
  void print_costs() const {
    constexpr std::int64_t rows_at_once = 10'000;
    const auto all = fmt::format("{}", fmt::join(columns_, ", "));
    const auto print = [&](std::string_view what, const std::function<void()>& work) {
      const auto before = cpu_of(bed_.source());
      work();
      fmt::print(stderr, "mysqld takes {:>5} ns a row for {}\n",
                 (cpu_of(bed_.source()) - before).count() / bed_.load.rows, what);
    };
    const bare_reader reader{bed_};
    print("sending it", [&] { reader.select_rows(); });
    auto client = bed_.source().connect("bench");
    client.execute("SET group_concat_max_len = 1 << 26");
    for (const auto* sum : {"BIT_XOR(CRC32(CONCAT_WS('#', {})))",
                            "SUM(CONV(LEFT(SHA2(CONCAT_WS('#', {}), 256), 15), 16, 10))",
                            "SHA2(GROUP_CONCAT(CONCAT_WS('#', {})), 256)"})
      print(fmt::format(fmt::runtime(sum), ".."), [&] {
        for (std::int64_t done = 0; done < bed_.load.rows; done += rows_at_once)
          client.execute(fmt::format("SELECT {} FROM t WHERE id > {} AND id <= {}",
                                     fmt::format(fmt::runtime(sum), all), done,
                                     done + rows_at_once));
      });
  }

  testbed& bed_;
  std::vector<std::string> columns_ = bed_.source().connect("bench").column("SHOW COLUMNS FROM t");
};

} // namespace

work verify_work() {
  return {
      "verify",
      {{"tailrace", each_run([](testbed& bed) { return bed.fixture<two_sides>().verify(); })},
       floor_of(1, each_run([](testbed& bed) { return bed.fixture<two_sides>().read_both(); }))}};
}

} // namespace tailrace::bench
