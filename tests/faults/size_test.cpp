// Sheer size. TAILRACE_SOAK_PERCENT scales these tests down, or up.

#include "support/chunked_copy.hpp"
#include "support/seed.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include <csignal>

namespace tailrace::testing {
namespace {

constexpr std::size_t memory_limit = std::size_t{256} << 20;
constexpr std::chrono::milliseconds long_patience = 1h;

void check_ends_within_limit(child_process& run) {
  run.wait_for_success(long_patience);
  const auto& usage = run.usage();
  fmt::print("{} MB and {:.1f} s\n", usage.peak_bytes >> 20, usage.elapsed.count());
  CHECK(usage.peak_bytes < memory_limit);
}

row_counts catch_up_within_limit(const copy_scenario& copy) {
  auto run = copy.job.start({"--until-caught-up"});
  check_ends_within_limit(run);
  return reported_rows(run.log());
}

/// Compares without holding the rows.
void check_same_sums(copy_scenario& copy) {
  constexpr auto sums = "SELECT COUNT(*), SUM(CRC32(CONCAT(k0, ' ', payload))) FROM t";
  CHECK(copy.target_server.connect(copy.database).rows(sums) == copy.source.rows(sums));
}

void fill(copy_scenario& copy, std::int64_t rows) {
  copy.source.execute("CREATE TABLE t (k0 INT PRIMARY KEY, payload VARCHAR(80));"
                      "INSERT INTO t SELECT n, CONCAT(n, REPEAT('x', 60)) FROM " +
                      numbers(rows));
}

/// The size of the state folder, with what waits for a compaction.
std::uintmax_t state_bytes(const job_file& job) {
  std::uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(job.state_dir()))
    if (const auto kind = file.path().extension(); kind == ".log" || kind == ".sst")
      bytes += file.file_size();
  return bytes;
}

std::vector<std::size_t> checkpoint_sizes(const child_process& run) {
  static const RE2 saved{R"(saved checkpoint \d+: (\d+) bytes)"};
  const auto log = run.log();
  re2::StringPiece rest{log};
  std::vector<std::size_t> sizes;
  for (std::size_t size = 0; RE2::FindAndConsume(&rest, saved, &size);)
    sizes.push_back(size);
  return sizes;
}

} // namespace

TEST_CASE("F18: one statement changes ten million rows", "[.][soak][size]") {
  const auto rows = soak_scaled(10'000'000);
  copy_scenario copy;
  fill(copy, rows);
  catch_up_within_limit(copy);
  for (const auto* form : {"{}", "XA START 'x'; {}; XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x'",
                           "SET binlog_transaction_compression = ON; {}"}) {
    CAPTURE(form);
    copy.source.execute(
        fmt::format(fmt::runtime(form), "UPDATE t SET payload = CONCAT('y', payload)"));
    CHECK(catch_up_within_limit(copy).read == rows);
    check_same_sums(copy);
  }
}

TEST_CASE("F18: a compressed transaction is in memory once", "[.][soak][size]") {
  constexpr std::int64_t megabytes = 150;
  copy_scenario copy;
  copy.job.sink = {{"type", "blackhole"}};
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, b BLOB) ENGINE = BLACKHOLE");
  copy.job.catch_up();
  copy.source.execute("SET binlog_transaction_compression = ON;"
                      "INSERT INTO t SELECT n, RANDOM_BYTES(1024) FROM " +
                      numbers(megabytes << 10));
  CHECK(catch_up_within_limit(copy).read == megabytes << 10);
}

TEST_CASE("F19: ten thousand tables", "[.][soak][size]") {
  const auto tables = soak_scaled(10'000);
  chunked_copy copy(8096);
  const auto for_all = [&](std::string_view statements) {
    for (std::int64_t table = 0; table < tables; ++table)
      copy.source.execute(fmt::format(fmt::runtime(statements), table));
  };
  for_all("CREATE TABLE t{0} (k0 INT PRIMARY KEY, payload TEXT); INSERT INTO t{0} VALUES (1, {0})");
  CHECK(catch_up_within_limit(copy).read == tables);

  auto run = copy.job.start();
  for_all("INSERT INTO t{0} VALUES (2, {0})");
  run.run_until(
      "the last row", [&] { return copy.target_rows(fmt::format("t{}", tables - 1)) == 2; },
      long_patience);
  copy.wait_for_checkpoint(run);
  const auto bytes = state_bytes(copy.job);
  copy.wait_for_checkpoint(run);
  CHECK(state_bytes(copy.job) - bytes < 4000);
  CHECK(copy.source_server.sessions(reader_account()).size() <= 4);
  CHECK(copy.target_server.sessions(writer_account()).size() <= 4);
  run.signal(SIGTERM);
  check_ends_within_limit(run);
  CHECK(copy.differences() == "");
}

TEST_CASE("F19: checkpoints do not grow over a hundred thousand chunks", "[.][soak][size]") {
  chunked_copy copy(2);
  copy.job.pipeline["execution.checkpointing.interval"] = "100ms";
  fill(copy, 2 * soak_scaled(100'000));
  auto run = copy.job.start({"--until-caught-up"});
  check_ends_within_limit(run);
  CHECK(largest_chunk(run) == 2);
  const auto sizes = checkpoint_sizes(run);
  REQUIRE(sizes.size() > 10);
  // The first ones have the table's definition.
  const auto largest = *std::max_element(sizes.begin() + 3, sizes.end());
  fmt::print("{} checkpoints of at most {} bytes\n", sizes.size(), largest);
  CHECK(largest < 1000);
  CHECK(state_bytes(copy.job) < std::uintmax_t{4} << 20);
  check_same_sums(copy);
}

} // namespace tailrace::testing
