#pragma once

#include "shapes.hpp"

#include <chrono>
#include <cstdint>
#include <vector>

namespace tailrace::bench {

/// Who takes part without being named. Each level includes those before it.
enum class field { floors, quick_peers, everyone };

/// What the binlog holds when the contests begin.
enum class history {
  /// The insertion of all rows.
  inserts,
  /// Transactions of sysbench's `oltp_write_only`, on rows that were there before.
  sysbench,
  /// Nothing, since each run brings its own writes.
  none
};

/// The data, its history and the settings under which some works are measured.
struct workload {
  std::string name;
  std::vector<std::string> works{"binlog", "snapshot", "copy"};
  std::string shape_name = "orders";
  /// In each table.
  std::int64_t rows = 0;
  std::int64_t tables = 1;

  history past = history::inserts;
  std::int64_t rows_per_transaction = 1000;
  /// How many transactions on a table that is not captured precede each of its own.
  std::int64_t other_transactions = 0;
  /// The row changes that a history of sysbench has, or that a run brings.
  std::int64_t changes = 0;
  /// How sysbench picks rows. Its default gives three quarters of the writes to 1% of them.
  std::string distribution = "special";

  bool tls = true;
  bool local_infile = true;
  /// Added to each round trip to the target.
  std::chrono::microseconds distance{};

  field entrants = field::quick_peers;
  /// Whether each rival's goal holds. Elsewhere tailrace must only be no slower than any peer.
  bool has_goals = false;
  /// If not 0, takes the place of the floor's goal.
  double floor_goal = 0;
  /// A workload with a tenth of the rows or tables, beside which this one must scale.
  std::string tenfold_of;

  [[nodiscard]] const shape& table() const { return shapes().at(shape_name); }
  [[nodiscard]] std::vector<std::string> table_names() const;
  [[nodiscard]] std::string create_table(std::string_view table_name) const;
  /// The rows, or row changes, that a run has to deliver.
  [[nodiscard]] std::int64_t size() const { return changes > 0 ? changes : rows * tables; }
  /// With its rows multiplied by `factor`, or its tables if it has many.
  [[nodiscard]] workload scaled(double factor) const;
};

const std::vector<workload>& workloads();

} // namespace tailrace::bench
