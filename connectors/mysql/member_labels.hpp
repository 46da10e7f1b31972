#pragma once

#include "connectors/mysql/connection.hpp"

// SHOW CREATE TABLE prints each character of an ENUM or SET label that is beyond the Basic
// Multilingual Plane as `?`. With SELECT alone, only a row that holds the member shows its label.

namespace tailrace::mysql {

std::string as_printed(std::string label);

/// `table` with the true labels of the members that its rows hold. Reads the whole table if a
/// label has a `?`. Throws a permanent `failure` if labels that no row holds are certainly wrong.
table_schema with_true_labels(connection& session, table_schema table);

/// Checks each label with a `?` when the stream first meets its member, which no row may have held
/// when the definition was read.
class label_check {
public:
  /// Throws a permanent `failure` if the source has another label for a member in `rows`.
  void inspect(const row_batch& rows, lazy_connection& session);

private:
  struct doubt {
    std::size_t column = 0;
    std::size_t member = 0;
  };

  struct table_doubts {
    table_ref table;
    std::vector<doubt> open;
  };

  std::vector<doubt>& doubts_of(const table_ref& table);

  std::map<table_id, table_doubts> tables_;
};

} // namespace tailrace::mysql
