#pragma once

#include "connectors/mysql/binlog/mapped_tables.hpp"
#include "connectors/mysql/known_table_store.hpp"
#include "connectors/mysql/merge_tables.hpp"
#include "connectors/mysql/statement_interpreter.hpp"
#include "connectors/mysql/table_selection.hpp"
#include "connectors/mysql/table_survey.hpp"

namespace tailrace::mysql {

/// The schema history: the captured tables, as they are defined at the stream's position.
///
/// Logged DDL keeps it current. A table that the log does not describe, because it is older than
/// the job or its DDL cannot be followed, is surveyed and then copied; until then its rows are
/// skipped.
class table_catalog final : public table_directory {
public:
  /// The references must outlive the catalog.
  table_catalog(const source_config& config, const source_server& server, lazy_connection& session,
                const stream_request& request);

  [[nodiscard]] std::vector<table_ref> tables() const;

  /// Tells whether restored tables were given up or suspended when the catalog was made.
  [[nodiscard]] bool has_shrunk() const { return has_shrunk_; }

  /// Prepares for a stream that starts at the end of the log, with no history.
  void start_afresh() { interpreter_.learn_databases(); }

  /// Looks for tables that are captured and not known. Returns how many it found.
  std::size_t survey();

  [[nodiscard]] bool is_surveying() const { return survey_.has_value(); }

  /// For a caller that knows more about what the survey found. @pre `is_surveying()`.
  table_survey& pending_survey() { return survey_.value(); }

  /// Follows a statement that ends at `end`.
  schema_change apply(const logged_statement& statement, log_offset end);

  /// Adds the surveyed tables to `change`, and surveys again if DDL got in the way.
  /// @pre The stream is at a boundary at or after `next_change()`.
  void conclude_survey(schema_change& change, bool needs_copy);

  /// `rows` with the `sequence` of each row of a table without a key.
  batch_ref number_rows(const batch_ref& rows) { return known_.number_rows(rows); }

  /// What changed in the stored state since the last call.
  state_delta take_changes();

  [[nodiscard]] bool captures(const table_name& name) const override;
  table_ref definition_of(const table_name& name) override;
  [[nodiscard]] row_decoder::habits habits_for(const table_schema& table) const override;
  logged_statement interpret(const query_event& query) override;
  [[nodiscard]] std::optional<log_offset> next_change() const override;

private:
  void survey_again();

  /// As `table_selection::check`, for each version of a table that is read.
  void check(const table_schema& table, bool is_new);

  /// Throws a permanent `failure` if any of `parts`, which `merged` has changed, is read.
  void refuse_write_through(const table_name& merged, std::span<const table_name> parts) const;

  /// For a table that has rows in the log, and that a survey did not find.
  void give_up(const table_name& name);

  /// As `table_selection::note_parents`, for those of `tables` that are read.
  bool note_parents(const auto& tables) {
    bool has_grown = false;
    for (const auto& [name, table] : tables)
      has_grown |= selection_.reads(name) && note_parents_of(table);
    return has_grown;
  }

  bool note_parents_of(const table_ref& table) { return selection_.note_parents(*table); }
  bool note_parents_of(const table_schema& table) { return selection_.note_parents(table); }

  const source_config& config_;
  const source_server& server_;
  lazy_connection& session_;
  state_delta changes_;
  table_selection selection_;
  known_table_store known_;
  statement_interpreter interpreter_;
  merge_tables merges_;
  bool has_shrunk_ = false;
  std::optional<table_survey> survey_;
  /// A table whose rows are in the log, which the survey must therefore find.
  std::optional<table_name> expected_;
};

} // namespace tailrace::mysql
