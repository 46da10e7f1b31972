#include "connectors/mysql/snapshot/row_cursor.hpp"

#include "connectors/mysql/binlog/packed_time.hpp"
#include "connectors/mysql/lookup/value_text.hpp"
#include "connectors/mysql/snapshot/json_probe.hpp"
#include "connectors/mysql/sql_text.hpp"

namespace tailrace::mysql {
namespace {

/// Longer values are fetched a second time, straight into the row.
constexpr std::size_t cell_bytes = 1024;

std::vector<bool> key_columns(const table_schema& table) {
  std::vector<bool> marked(table.columns.size());
  for (const auto& part : table.key)
    marked[part.column] = true;
  return marked;
}

std::vector<std::size_t> probed_columns(const table_schema& table, const std::vector<bool>& wanted,
                                        json_reading json) {
  std::vector<std::size_t> probed;
  for (std::size_t i = 0; i < table.columns.size() && json == json_reading::marked; ++i)
    if (table.columns[i].type.id == type_id::json && (wanted.empty() || wanted[i]))
      probed.push_back(i);
  return probed;
}

std::string select_of(const table_schema& table, std::string_view clauses,
                      const std::vector<bool>& wanted, json_reading json) {
  std::string sql = "SELECT ";
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto& column = table.columns[i];
    const auto id = column.type.id;
    sql += i == 0 ? "" : ", ";
    if (!wanted.empty() && !wanted[i])
      sql += "NULL";
    else if (id == type_id::enumeration || id == type_id::set || id == type_id::bit)
      sql += "CAST(" + backticked(column.name) + " AS UNSIGNED)";
    else if (id == type_id::decimal && column.type.is_unsigned)
      sql += backticked(column.name) + " + 0"; // Drops the padding of ZEROFILL.
    else
      sql += backticked(column.name);
  }
  for (const auto i : probed_columns(table, wanted, json))
    sql += ", " + json_probe_of(backticked(table.columns[i].name));
  return sql.append(" ").append(clauses);
}

enum_field_types buffer_type_of(const column_type& type) {
  switch (type.id) {
  case type_id::float32:
    return MYSQL_TYPE_FLOAT;
  case type_id::float64:
    return MYSQL_TYPE_DOUBLE;
  case type_id::time:
    return MYSQL_TYPE_TIME;
  case type_id::date:
    return MYSQL_TYPE_DATE;
  case type_id::datetime:
  case type_id::timestamp:
    return MYSQL_TYPE_DATETIME;
  case type_id::decimal:
    return MYSQL_TYPE_NEWDECIMAL;
  default:
    return type.holds_bytes() ? MYSQL_TYPE_LONG_BLOB : MYSQL_TYPE_LONGLONG;
  }
}

civil_time civil_of(const MYSQL_TIME& time) {
  return {time.year,
          time.month,
          time.day,
          time.hour,
          time.minute,
          time.second,
          static_cast<std::uint32_t>(time.second_part)};
}

} // namespace

void set_up_for_cursors(connection& session) {
  // A key prefix is at most 3072 bytes.
  session.query("SET character_set_results = NULL, max_sort_length = 32768, sort_buffer_size = "
                "2097152/*!80003 , information_schema_stats_expiry = 0 */",
                "set up the session");
}

row_cursor::row_cursor(connection& session, const table_ref& table, std::string_view clauses,
                       bool key_only)
    : row_cursor(session, table, clauses, key_only ? key_columns(*table) : std::vector<bool>{}) {}

row_cursor::row_cursor(connection& session, table_ref table, std::string_view clauses,
                       const std::vector<bool>& wanted, json_reading json)
    : table_(std::move(table)), json_(json),
      statement_(session, select_of(*table_, clauses, wanted, json),
                 "read " + to_string(table_->name)),
      cells_(table_->columns.size()) {
  for (std::size_t i = 0; i < cells_.size(); ++i)
    cells_[i].type = &table_->columns[i].type;
  for (const auto i : probed_columns(*table_, wanted, json)) {
    cells_[i].probe = cells_.size();
    cells_.push_back({.type = cells_[i].type});
  }
  std::vector<MYSQL_BIND> binds(cells_.size());
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    auto& cell = cells_[i];
    binds[i] = {.length = &cell.size,
                .is_null = &cell.is_null,
                .buffer = &cell.fixed,
                .buffer_type = buffer_type_of(*cell.type),
                .is_unsigned = cell.type->is_unsigned || cell.type->id != type_id::integer};
    if (cell.type->holds_bytes() || cell.type->id == type_id::decimal) {
      cell.bytes.resize(cell_bytes);
      binds[i].buffer = cell.bytes.data();
      binds[i].buffer_length = cell_bytes;
    }
  }
  statement_.check(mysql_stmt_execute(statement_.handle()));
  statement_.check(mysql_stmt_bind_result(statement_.handle(), binds.data()));
}

bool row_cursor::next(batch_builder& out) {
  const auto status = mysql_stmt_fetch(statement_.handle());
  if (status == MYSQL_NO_DATA)
    return false;
  statement_.check(status != 0 && status != MYSQL_DATA_TRUNCATED);
  const auto columns = table_->columns.size();
  row_writer row{
      out, {.table = out.table_index(table_), .columns = static_cast<std::uint16_t>(columns)}};
  for (std::size_t column = 0; column < columns; ++column)
    store(column, row);
  row.commit();
  return true;
}

void row_cursor::fetch_whole(std::size_t column, char* into) {
  MYSQL_BIND whole{.buffer_length = cells_[column].size, .buffer_type = MYSQL_TYPE_LONG_BLOB};
  whole.buffer = into;
  statement_.check(
      mysql_stmt_fetch_column(statement_.handle(), &whole, static_cast<unsigned>(column), 0));
}

std::string_view row_cursor::bytes_of(std::size_t column, byte_buffer& room) {
  const auto& cell = cells_[column];
  if (cell.size <= cell.bytes.size())
    return {cell.bytes.data(), cell.size};
  room.resize(cell.size);
  fetch_whole(column, room.data());
  return view(room);
}

void row_cursor::store_document(std::size_t column, row_writer& row) {
  const auto document = bytes_of(column, document_);
  const auto probe = cells_[column].probe;
  if (probe == 0)
    needs_marks_ = needs_marks_ || may_hold_json_scalars(document);
  if (probe == 0 || cells_[probe].is_null || !may_hold_json_scalars(document))
    return row.set_bytes(column, document);
  byte_buffer answer;
  byte_buffer marked;
  append_marked(marked, document, bytes_of(probe, answer));
  row.set_bytes(column, view(marked));
}

void row_cursor::store(std::size_t column, row_writer& row) {
  const auto& cell = cells_[column];
  if (cell.is_null)
    return row.set_null(column);
  const auto arrived = std::string_view{cell.bytes}.substr(0, cell.size);
  if (cell.type->id == type_id::json && json_ != json_reading::as_text)
    return store_document(column, row);
  if (cell.type->holds_bytes()) {
    if (arrived.size() == cell.size)
      return row.set_bytes(column, arrived);
    return fetch_whole(column, row.allocate(column, cell.size));
  }
  switch (cell.type->id) {
  case type_id::float32: {
    const double widened = std::bit_cast<float>(static_cast<std::uint32_t>(cell.fixed.bits));
    return row.set_bits(column, std::bit_cast<std::uint64_t>(widened));
  }
  case type_id::decimal:
    return row.set_bits(column, unscaled_of(arrived));
  case type_id::time:
    return row.set_bits(column,
                        signed_microseconds(cell.fixed.time.neg, civil_of(cell.fixed.time)));
  case type_id::date:
  case type_id::datetime:
    return row.set_bits(column, civil_of(cell.fixed.time).packed());
  case type_id::timestamp:
    return row.set_bits(column, civil_of(cell.fixed.time).timestamp());
  default:
    return row.set_bits(column, cell.fixed.bits);
  }
}

} // namespace tailrace::mysql
