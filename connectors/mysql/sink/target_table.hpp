#pragma once

#include "connectors/mysql/sink/generated_values.hpp"
#include "connectors/mysql/sink/key_fit.hpp"
#include "connectors/mysql/sink/write_rules.hpp"

namespace tailrace::mysql {

/// How one column of the incoming rows reaches the target.
struct target_column {
  std::uint16_t source = 0;
  /// In backticks.
  std::string name;
  /// The target's.
  column_type type;
  /// Text that the column stores in a spelling of its own: a CHAR, ENUM, SET or JSON.
  bool is_rewritten = false;
  /// ENUM, SET and BIT: the number is sent rather than the label.
  bool by_number = false;
  /// Both columns hold a date, so its fields can be sent rather than its text.
  bool by_fields = false;
  /// The value's text can be loaded as it is; otherwise it needs `prefix` and `suffix`.
  bool loads_directly = true;
  /// SQL around a value that is sent as bytes without a character set.
  std::string prefix;
  std::string suffix;
};

/// How the rows of one source table are written into the table that the target has for them.
struct target_table {
  /// Throws a permanent `failure` if `existing` could lose or alter rows without a warning.
  /// With `may_omit`, the source's columns that it lacks are left out.
  target_table(table_ref source_table, const table_schema& existing, bool may_omit,
               const write_rules& rules = {});

  /// An upsert fails rather than change the row of another key: for the sake of `guarded_keys`, or
  /// because two of its rows may show one value of `shared_keys`.
  [[nodiscard]] bool may_collide() const { return !guarded_keys.empty() || !shared_keys.empty(); }

  /// For any column of `source`, also one that is not among `columns`.
  [[nodiscard]] const target_column& plan_of(std::uint16_t place) const;

  table_ref source;
  /// In backticks.
  std::string name;
  /// All but those that the target generates.
  std::vector<target_column> columns;
  /// The places of those whose values must pass `require_fit`.
  std::vector<std::uint16_t> checked_columns;
  /// Never `automatic`. Without a key, `keep` or else `replace`, which then only inserts.
  duplicate_rule on_duplicate = duplicate_rule::replace;
  /// `load_statement` does what an upsert does.
  bool can_load = false;
  /// Its engine is not known to lack them.
  bool has_transactions = true;
  /// As in `write_rules`.
  bool is_plain = false;
  /// The source's secondary unique keys that the target enforces too.
  std::vector<unique_key> shared_keys;
  /// The names of the target's unique keys that nothing upstream upholds. An upsert that would
  /// touch the row of another key through one of them fails instead; see `is_collision`.
  std::vector<std::string> guarded_keys;
  /// The target's keys have the order and the form of the source's.
  bool has_same_keys = false;
  generated_values generated;
  /// Some value may be one that only a literal can express.
  bool has_enum_or_json = false;

  /// An upsert statement is `upsert_head`, rows in parentheses, and `upsert_tail`. For a
  /// source without a key, it and `load_statement` only insert.
  std::string upsert_head;
  std::string upsert_tail;
  std::string load_statement;
  /// Completes "cannot ..." in failures.
  std::string purpose;

private:
  class misfits;

  void plan_columns(const table_schema& existing, bool may_omit, const write_rules& rules,
                    misfits& unfit);
  void plan_keys(const table_schema& existing, const write_rules& rules, misfits& unfit);
  [[nodiscard]] std::vector<std::string> assignments(const write_rules& rules) const;
  void spell_statements(const write_rules& rules);

  std::vector<target_column> unwritten_;
};

/// Tells whether a table's definition names an engine that is known to have none.
bool lacks_transactions(const std::string& definition);

/// Tells whether a MySQL error is how an upsert fails that `may_collide`.
bool is_collision(unsigned code);

/// Tells whether every value either arrives unchanged or makes the server warn.
bool never_coerces_silently(const column_type& from, const column_type& to);

} // namespace tailrace::mysql
