#pragma once

#include "connectors/source.hpp"
#include "state/state_store.hpp"

// What `verify` needs of the systems at both ends of a job.

namespace tailrace {

/// Asks for the rows that have some values.
struct row_search {
  struct cell {
    /// Need not be the column's own.
    const column_type* type = nullptr;
    /// Unset for NULL.
    std::optional<value> content;
  };

  /// With none, all rows are asked for.
  std::vector<std::uint16_t> columns;
  /// For each row in turn, a cell for each of `columns`.
  std::vector<cell> cells;
};

/// Who hashes the rows of a range. Which costs less depends on the columns and on the network.
enum class digest_way : std::uint8_t { on_server, streamed };

/// Two that were made the same way, of columns of the same types, are equal only if the rows are.
struct range_digest {
  std::uint64_t rows = 0;
  std::string hash;

  bool operator==(const range_digest&) const = default;
};

/// Connections to one end, opened on first use. Used by one thread; all members throw `failure`.
class table_probe {
public:
  using consumer = std::function<void(const batch_ref&)>;

  virtual ~table_probe() = default;

  /// None if it cannot be had in that way. @pre The table has a key.
  virtual std::optional<range_digest> digest(const table_schema& table,
                                             std::span<const std::uint16_t> columns,
                                             const key_range& range, digest_way way) = 0;

  /// Reads at least the rows that are asked for, each once.
  virtual void find(const table_ref& table, const row_search& search, const consumer& consume) = 0;

  /// Tells whether the table's columns are still those of `table`.
  virtual bool is_current(const table_schema& table) = 0;
};

class source_probe : public virtual table_probe {
public:
  /// The tables that the job would capture now, without ids.
  virtual std::vector<table_schema> tables() = 0;

  /// As `snapshot_session::log_end`.
  virtual log_offset log_end() = 0;

  /// False if the account can see nobody who reads the log.
  virtual bool is_followed() = 0;

  /// Waits until reads see every change that a reader of the log may have got by now.
  virtual void await_logged() = 0;

  /// How far the state of the source `id` has come; none if it is not about this server.
  virtual std::optional<log_offset> position_in(const state_store& state,
                                                const std::string& id) = 0;

  /// True only if the log after `from` has nothing about `table`.
  virtual bool is_untouched_since(const table_schema& table, log_offset from) = 0;

  /// The server lists only the tables that the account may read, and those need not be all.
  virtual bool may_hide_tables() { return false; }

  /// The tables that the source `id` has captured, and still would. @pre `may_hide_tables`.
  virtual std::vector<table_name> captured_in(const state_store& /*state*/,
                                              const std::string& /*id*/) {
    return {};
  }

  /// The cause and the remedy if the job would capture such a table and may not read it; else
  /// empty.
  virtual std::string denial_of(const table_name& /*table*/) { return {}; }
};

/// A sink's part of a job's state.
struct sink_records {
  /// Null if the state is not at hand.
  std::shared_ptr<state_store> state;
  std::string id;
  /// Opens the state for writing; returns null while the job has it.
  std::function<std::shared_ptr<state_store>()> open_for_writing;
};

/// What becomes of the rows of one table of a job on the target.
struct target_fit {
  /// Null if the table is missing.
  table_ref existing;
  /// Why the job could not write to it; empty if it could.
  std::string misfit;
  /// Written columns that an update leaves as they are.
  std::vector<std::uint16_t> insert_only;
  bool may_omit_columns = false;
  /// A NULL leaves the stored value as it is.
  bool keeps_on_null = false;
  bool ignores_deletes = false;
  bool ignores_update_befores = false;
  /// Its rows can be locked.
  bool has_transactions = true;
};

/// What is to be done to one table in one transaction.
struct row_repairs {
  struct item {
    table_ref table;
    row_view row;
    /// Only a table without a key has more than 1.
    std::size_t count = 1;
  };

  /// As the job would write them.
  std::vector<item> written;
  /// As they were found.
  std::vector<item> removed;
};

class target_probe : public virtual table_probe {
public:
  struct kept_table {
    table_name name;
    /// It has kept its rows through a TRUNCATE or DROP of the source's, as the job has noted.
    bool keeps_removed_rows = false;
  };

  /// Differs between servers.
  virtual std::string address() = 0;

  /// All that the account can see.
  virtual std::vector<kept_table> tables(const sink_records& records) = 0;

  virtual target_fit examine(const table_ref& written) = 0;

  virtual std::unique_ptr<snapshot_session> open_snapshot() = 0;

  /// The text that a JSON column shows once it is given `document`.
  virtual std::string stored_json(const column_type& type, value document) = 0;

  /// Runs one transaction on the table that `written` goes to, again after a passing fault. Inside
  /// `decide`, `find` locks the rows that it is asked for, or their places, against the job. Of the
  /// rows to be removed, only those go that `records` prove to be the job's, unless `removes_any`;
  /// returns for each whether it went.
  virtual std::vector<bool> mend(const table_ref& written, const sink_records& records,
                                 bool removes_any, const std::function<row_repairs()>& decide) = 0;
};

/// A source's is a `source_access`, and a sink's a `target_access`. Thread-safe; making one does
/// no I/O. Requesting `stop` makes the blocking calls of a probe fail promptly.
class table_access {
public:
  virtual ~table_access() = default;
};

class source_access : public table_access {
public:
  struct properties {
    /// Rows do not reach the job just as they are stored.
    bool alters_values = false;
    bool skips_deletes = false;
    /// Why the target may differ though the job does as it was told.
    std::vector<std::string> caveats;
  };

  [[nodiscard]] virtual properties describe() const = 0;
  virtual std::unique_ptr<source_probe> open(std::stop_token stop) = 0;
};

class target_access : public table_access {
public:
  /// The probe must not outlive it.
  virtual std::unique_ptr<target_probe> open(std::stop_token stop) = 0;
};

} // namespace tailrace
