#include "floors.hpp"

#include "row_inserter.hpp"
#include "statement.hpp"

#include <fmt/format.h>

#include <atomic>

namespace tailrace::bench {
namespace {

using testing::mysql_client;

/// Small files are slower, by the cost of their commits; above 20,000 rows the rate is level.
constexpr std::int64_t rows_per_file = 50'000;

/// Cuts each table into `pieces` ranges of its first column, of about equal size.
std::vector<slice> cut(const testbed& bed, std::int64_t pieces) {
  auto root = bed.source().connect("bench");
  const auto tables = bed.load.table_names();
  const auto key = root.column("SHOW COLUMNS FROM " + tables.front()).front();
  std::vector<slice> slices;
  for (const auto& table : tables) {
    std::string from = "TRUE";
    for (auto left = pieces; left > 1; --left) {
      const auto bound =
          root.text(fmt::format("SELECT QUOTE({0}) FROM {1} WHERE {2} ORDER BY {0} LIMIT {3}, 1",
                                key, table, from, bed.load.rows / pieces));
      slices.push_back({table, fmt::format("{} AND {} < {}", from, key, bound)});
      from = fmt::format("{} >= {}", key, bound);
    }
    slices.push_back({table, from});
  }
  return slices;
}

/// How many connections work on one table.
std::int64_t sharers(const testbed& bed) {
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(bed.connections()) / bed.load.tables);
}

bool declares(const testbed& bed, std::string_view words) {
  return bed.load.table().columns.find(words) != std::string::npos;
}

} // namespace

void fetch_binlog(const testbed& bed) {
  constexpr unsigned end_instead_of_waiting = 1;
  // An event follows a status byte, and has its type after four bytes of time.
  constexpr std::size_t type_offset = 5;
  constexpr unsigned char commit_event = 16;

  mysql_client client(bed.to_source());
  client.execute("SET @source_binlog_checksum = 'CRC32', @master_binlog_checksum = 'CRC32'");
  const auto& [file, offset] = bed.history_start();
  MYSQL_RPL stream{.file_name_length = file.size(),
                   .file_name = file.c_str(),
                   .start_position = std::stoull(offset),
                   .flags = end_instead_of_waiting};
  if (mysql_binlog_open(client.handle(), &stream) != 0)
    client.throw_last_error("open the binlog");
  std::int64_t transactions = 0;
  for (;;) {
    if (mysql_binlog_fetch(client.handle(), &stream) != 0)
      client.throw_last_error("fetch the binlog");
    if (stream.size == 0)
      break;
    transactions += stream.buffer[type_offset] == commit_event ? 1 : 0;
  }
  expect("transactions", transactions, bed.transactions());
}

// Without a key, each share would scan the whole table.
bare_reader::bare_reader(const testbed& bed)
    : bed_(bed), slices_(cut(bed, declares(bed, "PRIMARY KEY") ? sharers(bed) : 1)) {}

void bare_reader::select_rows() const {
  std::atomic<std::int64_t> total = 0;
  share_out(bed_.to_source(), bed_.connections(), slices_.size(),
            [&](mysql_client& client, std::size_t index) {
              const auto& [table, condition] = slices_[index];
              client.execute("SET character_set_results = binary");
              const statement select(client,
                                     fmt::format("SELECT * FROM {} WHERE {}", table, condition));
              select.check(mysql_stmt_execute(select.handle()) != 0);
              std::int64_t count = 0;
              int status = 0;
              while ((status = mysql_stmt_fetch(select.handle())) == 0)
                ++count;
              select.check(status != MYSQL_NO_DATA);
              total += count;
            });
  expect("rows", total, bed_.load.rows * bed_.load.tables);
}

ready_files::ready_files(testbed& bed)
    : bed_(bed),
      slices_(cut(bed, sharers(bed) * (1 + (bed.load.rows - 1) / sharers(bed) / rows_per_file))) {
  share_out(bed.to_source(admin_account()), bed.connections(), slices_.size(),
            [&](mysql_client& client, std::size_t index) {
              client.execute(fmt::format("SELECT * FROM {} WHERE {} INTO OUTFILE '{}'",
                                         slices_[index].table, slices_[index].condition,
                                         file(index).string()));
            });
}

std::filesystem::path ready_files::file(std::size_t index) const {
  return folder_ / fmt::format("{}.tsv", index);
}

void ready_files::write_to_target() const {
  // Bytes are quickest, but a JSON column refuses them.
  const auto* encoding = declares(bed_, "JSON") ? "utf8mb4" : "binary";
  create_tables(bed_);
  share_out(bed_.to_target(), bed_.connections(), slices_.size(),
            [&](mysql_client& client, std::size_t index) {
              const auto& table = slices_[index].table;
              if (bed_.load.local_infile) {
                client.execute(
                    fmt::format("LOAD DATA LOCAL INFILE '{}' INTO TABLE {} CHARACTER SET {}",
                                file(index).string(), table, encoding));
                return;
              }
              client.execute("BEGIN");
              row_inserter{client, table}.insert(testing::read_file(file(index)));
              client.execute("COMMIT");
            });
}

void create_tables(testbed& bed) {
  const auto tables = bed.load.table_names();
  share_out(bed.to_target(), bed.connections(), tables.size(),
            [&](mysql_client& client, std::size_t index) {
              client.execute(bed.load.create_table(tables[index]));
            });
}

} // namespace tailrace::bench
