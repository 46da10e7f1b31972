#include "row_inserter.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

namespace tailrace::bench {
namespace {

/// The server is fastest at 100 to 250; at 25 or at 1,000 it takes a tenth to a third longer.
constexpr std::size_t rows_per_statement = 200;

enum_field_types parameter_type(const std::string& column_type) {
  if (column_type.ends_with("int"))
    return MYSQL_TYPE_LONGLONG;
  if (column_type == "double")
    return MYSQL_TYPE_DOUBLE;
  if (column_type == "decimal")
    return MYSQL_TYPE_NEWDECIMAL;
  if (column_type == "datetime" || column_type == "timestamp")
    return MYSQL_TYPE_DATETIME;
  return column_type == "date" ? MYSQL_TYPE_DATE : MYSQL_TYPE_STRING;
}

/// Reads `YYYY-MM-DD[ hh:mm:ss[.ffffff]]`.
MYSQL_TIME parse_time(std::string_view text) {
  const auto digits = [&](std::size_t from, std::size_t count) {
    unsigned number = 0;
    for (auto i = from; i < from + count; ++i)
      number = number * 10 + (i < text.size() ? static_cast<unsigned>(text[i] - '0') : 0);
    return number;
  };
  return {.year = digits(0, 4),
          .month = digits(5, 2),
          .day = digits(8, 2),
          .hour = digits(11, 2),
          .minute = digits(14, 2),
          .second = digits(17, 2),
          .second_part = digits(20, 6)};
}

} // namespace

row_inserter::row_inserter(testing::mysql_client& client, std::string table)
    : client_(client), table_(std::move(table)) {
  for (const auto& type : client.column(fmt::format(
           "SELECT data_type FROM information_schema.columns WHERE table_schema = DATABASE() "
           "AND table_name = '{}' ORDER BY ordinal_position",
           table_)))
    types_.push_back(parameter_type(type));
  parameters_.resize(rows_per_statement * types_.size());
  bindings_.resize(parameters_.size());
}

void row_inserter::insert(std::string_view lines) {
  while (!lines.empty()) {
    std::size_t rows = 0;
    for (; rows < rows_per_statement && !lines.empty(); ++rows)
      for (std::size_t column = 0; column < types_.size(); ++column) {
        const auto end = lines.find(column + 1 < types_.size() ? '\t' : '\n');
        bind(rows * types_.size() + column, lines.substr(0, end));
        lines.remove_prefix(end + 1);
      }
    execute(rows);
  }
}

void row_inserter::bind(std::size_t index, std::string_view text) {
  auto& value = parameters_[index];
  auto& binding = bindings_[index];
  value.is_null = text == "\\N";
  binding.is_null = &value.is_null;
  binding.buffer_type = types_[index % types_.size()];
  switch (binding.buffer_type) {
  case MYSQL_TYPE_LONGLONG:
    std::from_chars(text.begin(), text.end(), value.integer);
    binding.buffer = &value.integer;
    break;
  case MYSQL_TYPE_DOUBLE:
    std::from_chars(text.begin(), text.end(), value.real);
    binding.buffer = &value.real;
    break;
  case MYSQL_TYPE_DATE:
  case MYSQL_TYPE_DATETIME:
    value.time = parse_time(text);
    binding.buffer = &value.time;
    break;
  default:
    binding.buffer = const_cast<char*>(text.data());
    binding.buffer_length = text.size();
  }
}

void row_inserter::execute(std::size_t rows) {
  const bool is_new = !statement_by_rows_.contains(rows);
  if (is_new) {
    const auto row = fmt::format("({})", fmt::join(std::vector(types_.size(), '?'), ","));
    statement_by_rows_.try_emplace(
        rows, client_,
        fmt::format("INSERT INTO {} VALUES {}", table_, fmt::join(std::vector(rows, row), ",")));
  }
  const auto& insert = statement_by_rows_.at(rows);
  // Binding again would leave a copy of the bindings behind each time.
  if (is_new)
    insert.check(mysql_stmt_bind_param(insert.handle(), bindings_.data()));
  for (std::size_t i = 0; i < rows * types_.size(); ++i) {
    auto& bound = insert.handle()->params[i];
    bound.buffer = bindings_[i].buffer;
    if (bound.buffer_type == MYSQL_TYPE_STRING || bound.buffer_type == MYSQL_TYPE_NEWDECIMAL)
      bound.buffer_length = bindings_[i].buffer_length;
  }
  insert.check(mysql_stmt_execute(insert.handle()) != 0);
}

} // namespace tailrace::bench
