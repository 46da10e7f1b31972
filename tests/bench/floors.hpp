#pragma once

// The least work that any program must do for each job, done as fast as libmysqlclient can.

#include "testbed.hpp"

namespace tailrace::bench {

/// Fetches the workload's history from the binlog, and decodes nothing.
void fetch_binlog(const testbed& bed);

/// Some rows of a table.
struct slice {
  std::string table;
  std::string condition;
};

/// The source's tables, cut into a share for each connection.
class bare_reader {
public:
  explicit bare_reader(const testbed& bed);

  /// Fetches each share with one prepared SELECT per table, and converts no value.
  void select_rows() const;

private:
  const testbed& bed_;
  std::vector<slice> slices_;
};

/// The rows that the source has now, as files in the default format of LOAD DATA.
class ready_files {
public:
  explicit ready_files(testbed& bed);

  /// Creates the tables in the target, and writes each file in a transaction: by LOAD DATA LOCAL
  /// if the workload allows it, or else by prepared multi-row INSERTs with typed parameters.
  void write_to_target() const;

private:
  [[nodiscard]] std::filesystem::path file(std::size_t index) const;

  testbed& bed_;
  std::vector<slice> slices_;
  testing::temp_dir folder_;
};

/// Creates the workload's tables in the target.
void create_tables(testbed& bed);

} // namespace tailrace::bench
