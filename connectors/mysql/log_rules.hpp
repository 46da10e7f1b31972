#pragma once

#include "messages/failure.hpp"
#include "messages/schema.hpp"

#include <functional>

namespace tailrace::mysql {

class connection;
class log_archive;

/// What a job does about rows that it cannot read.
enum class fault_handling {
  fail,
  warn,
  ignore,
};

/// Throws `error`, unless `handling` says to go on without the rows that it is about.
void tolerate(fault_handling handling, const failure& error);

/// A dialect's way to have parts of the log left out. The reader repeats all that it asks of the
/// server, which may not know how. Thread-safe.
class dump_filter {
public:
  virtual ~dump_filter() = default;

  /// Called on each connection before it asks for the log.
  virtual void ask(connection& session) const = 0;

  [[nodiscard]] virtual bool drops_table(const table_name& name) const = 0;

  /// Tells whether the rest of a transaction goes, once it logs `statement` beside its rows.
  [[nodiscard]] virtual bool drops_transaction(std::string_view statement) const = 0;

  /// Tells whether the server may drop a table map and send its rows all the same.
  [[nodiscard]] virtual bool leaves_stray_rows() const = 0;

  /// Tells whether the statements that are logged beside rows go.
  [[nodiscard]] virtual bool drops_statements() const = 0;
};

/// The kinds of logged change that a job leaves out.
struct skipped_operations {
  bool inserts = false;
  bool updates = false;
  bool deletes = false;

  bool operator==(const skipped_operations&) const = default;
};

/// What a job's options say about reading the binlog.
struct log_rules {
  /// Logged rows carry a `row_origin`.
  bool adds_origins = false;
  /// JSON values have no blanks after colons and commas.
  bool compacts_json = false;
  /// JSON values, copied ones too, have a `json_scalar_mark` on each date, time and byte string.
  bool marks_json = false;
  /// Rows of a table without a primary key may end with a BIGINT that its definition lacks.
  bool has_hidden_keys = false;
  skipped_operations skipped;
  /// For a row event that is damaged, and for one that does not fit its table's definition.
  fault_handling unreadable = fault_handling::fail;
  fault_handling mismatched = fault_handling::fail;
  /// Purged transactions count as read.
  bool tolerates_gtid_holes = false;
  /// A job whose place in the log is gone copies its tables again.
  bool copies_after_gap = false;
  /// These two may be null.
  std::shared_ptr<log_archive> archive;
  std::shared_ptr<const dump_filter> filter;
};

} // namespace tailrace::mysql
