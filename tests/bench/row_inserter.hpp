#pragma once

#include "statement.hpp"

#include <map>

namespace tailrace::bench {

/// Writes rows to a table by prepared multi-row INSERTs. Numbers and times are sent in binary
/// form, which spares the server their parsing.
class row_inserter {
public:
  row_inserter(testing::mysql_client& client, std::string table);

  /// `lines` holds a row to a line, with tabs between the values and `\N` for NULL.
  void insert(std::string_view lines);

private:
  /// What a parameter's binding points to, unless that is the text itself.
  struct parameter {
    std::int64_t integer = 0;
    double real = 0;
    MYSQL_TIME time{};
    bool is_null = false;
  };

  void bind(std::size_t index, std::string_view text);
  void execute(std::size_t rows);

  testing::mysql_client& client_;
  std::string table_;
  std::vector<enum_field_types> types_;
  std::vector<parameter> parameters_;
  std::vector<MYSQL_BIND> bindings_;
  std::map<std::size_t, statement> statement_by_rows_;
};

} // namespace tailrace::bench
