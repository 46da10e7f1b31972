#pragma once

#include "connectors/mysql/binlog/byte_reader.hpp"
#include "connectors/mysql/packet_stream.hpp"
#include "connectors/mysql/prepared_statement.hpp"

namespace tailrace::mysql {

/// Throws the failure for a result that breaks the protocol in the way `cause` says.
[[noreturn]] void malformed_result(std::string_view cause);

using result_reader = field_reader<malformed_result>;

/// The result of a SELECT in the binary protocol, row by row as it arrives. While it exists, the
/// session does nothing else.
class binary_result {
public:
  struct column {
    enum_field_types type = MYSQL_TYPE_NULL;
    bool is_unsigned = false;
  };

  struct row {
    /// The NULL bits follow a mark, and two bits that are unused.
    static constexpr std::size_t first_bit = 10;

    row(std::string_view arrived, std::size_t columns) : message(arrived), values(arrived) {
      values.take((columns + first_bit + 7) / 8);
    }

    [[nodiscard]] bool is_null(std::size_t column) const {
      return (message[(column + first_bit) / 8] >> (column + first_bit) % 8 & 1) != 0;
    }

    std::string_view message;
    /// Those that are not NULL, one after another.
    result_reader values;
  };

  /// `purpose` completes "cannot ..." in failures.
  binary_result(connection& session, std::string_view sql, const std::string& purpose);
  /// Passes over the rows that were not taken.
  ~binary_result();

  binary_result(const binary_result&) = delete;
  binary_result& operator=(const binary_result&) = delete;

  [[nodiscard]] const std::vector<column>& columns() const { return columns_; }

  /// Valid until the next call.
  std::optional<row> next();

private:
  /// Throws the error that the server sends instead.
  std::string_view next_message();

  prepared_statement statement_;
  packet_stream stream_;
  std::vector<column> columns_;
  bool has_ended_ = false;
};

} // namespace tailrace::mysql
