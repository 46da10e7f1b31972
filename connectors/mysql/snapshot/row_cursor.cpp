#include "connectors/mysql/snapshot/row_cursor.hpp"

#include "connectors/mysql/binlog/packed_time.hpp"
#include "connectors/mysql/lookup/value_text.hpp"
#include "connectors/mysql/snapshot/json_probe.hpp"
#include "connectors/mysql/sql_text.hpp"

namespace tailrace::mysql {
namespace {

std::vector<bool> key_columns(const table_schema& table) {
  std::vector<bool> marked(table.columns.size());
  for (const auto& part : table.key)
    marked[part.column] = true;
  return marked;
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
    else if (id == type_id::json && json == json_reading::marked)
      sql += backticked(column.name) + ", " + json_probe_of(backticked(column.name));
    else
      sql += backticked(column.name);
  }
  return sql.append(" ").append(clauses);
}

[[gnu::always_inline]] inline std::string_view read_bytes(result_reader& in) {
  return in.take(in.packed());
}

template <class Integer>
std::uint64_t read_widened(result_reader& in) {
  return static_cast<std::uint64_t>(std::int64_t{in.read<Integer>()});
}

/// The server leaves out the last fields as far as they are zero.
[[gnu::always_inline]] inline void read_clock(result_reader& fields, civil_time& into) {
  if (fields.empty())
    return;
  into.hour += fields.read<std::uint8_t>();
  into.minute = fields.read<std::uint8_t>();
  into.second = fields.read<std::uint8_t>();
  into.microsecond = fields.empty() ? 0 : fields.read<std::uint32_t>();
}

[[gnu::always_inline]] inline civil_time read_moment(result_reader& in) {
  result_reader fields{read_bytes(in)};
  if (fields.empty())
    return {};
  civil_time moment{fields.read<std::uint16_t>(), fields.read<std::uint8_t>(),
                    fields.read<std::uint8_t>()};
  read_clock(fields, moment);
  return moment;
}

std::uint64_t read_duration(result_reader& in) {
  result_reader fields{read_bytes(in)};
  if (fields.empty())
    return 0;
  const bool is_negative = fields.read<std::uint8_t>() != 0;
  civil_time clock{.hour = fields.read<std::uint32_t>() * 24};
  read_clock(fields, clock);
  return signed_microseconds(is_negative, clock);
}

/// `probe` is the answer of `json_probe_of`.
void store_probed(std::size_t column, std::optional<std::string_view> document,
                  std::optional<std::string_view> probe, row_writer& row) {
  if (!document)
    return row.set_null(column);
  if (!probe || !may_hold_json_scalars(*document))
    return row.set_bytes(column, *document);
  byte_buffer marked;
  append_marked(marked, *document, *probe);
  row.set_bytes(column, view(marked));
}

} // namespace

enum class row_cursor::form : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  bits64,
  float32,
  digits,
  moment,
  timestamp,
  duration,
  bytes,
  document,
  /// The next value is the document's probe.
  probed_document,
};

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
      result_(session, select_of(*table_, clauses, wanted, json),
              "read " + to_string(table_->name)) {
  auto arriving = result_.columns().begin();
  for (const auto& column : table_->columns) {
    // What is not wanted is always NULL, whatever type the server gives that.
    const bool is_wanted = wanted.empty() || wanted[forms_.size()];
    if (arriving >= result_.columns().end())
      malformed_result("it has too few columns");
    const auto found = is_wanted ? form_of(column.type, *arriving) : form::bytes;
    if (!found)
      throw failure{fault::permanent, "{}: cannot read {}", session.address(),
                    to_string(table_->name)}
          .cause("the type of column {} has changed on the server", column.name)
          .remedy("start the job again");
    forms_.push_back(*found);
    arriving += found == form::probed_document ? 2 : 1;
  }
  if (arriving != result_.columns().end())
    malformed_result("it has other columns than were asked for");
}

std::optional<row_cursor::form> row_cursor::form_of(const column_type& type,
                                                    binary_result::column arriving) const {
  const auto where = [](bool fits, form found) {
    return fits ? std::optional{found} : std::nullopt;
  };
  const auto id = type.id;
  const bool is_whole = id == type_id::integer || id == type_id::year || id == type_id::bit ||
                        id == type_id::enumeration || id == type_id::set;
  switch (arriving.type) {
  case MYSQL_TYPE_TINY:
    return where(is_whole, arriving.is_unsigned ? form::uint8 : form::int8);
  case MYSQL_TYPE_SHORT:
  case MYSQL_TYPE_YEAR:
    return where(is_whole, arriving.is_unsigned ? form::uint16 : form::int16);
  case MYSQL_TYPE_INT24:
  case MYSQL_TYPE_LONG:
    return where(is_whole, arriving.is_unsigned ? form::uint32 : form::int32);
  case MYSQL_TYPE_LONGLONG:
    return where(is_whole, form::bits64);
  case MYSQL_TYPE_FLOAT:
    return where(id == type_id::float32, form::float32);
  case MYSQL_TYPE_DOUBLE:
    return where(id == type_id::float64, form::bits64);
  case MYSQL_TYPE_TIME:
    return where(id == type_id::time, form::duration);
  case MYSQL_TYPE_DATE:
  case MYSQL_TYPE_DATETIME:
  case MYSQL_TYPE_TIMESTAMP:
    return id == type_id::timestamp
               ? form::timestamp
               : where(id == type_id::date || id == type_id::datetime, form::moment);
  default:
    if (id == type_id::json && json_ != json_reading::as_text)
      return json_ == json_reading::marked ? form::probed_document : form::document;
    if (type.holds_bytes())
      return form::bytes;
    return where(arriving.type == MYSQL_TYPE_NEWDECIMAL && (id == type_id::decimal || is_whole),
                 form::digits);
  }
}

bool row_cursor::next(batch_builder& out) {
  auto arrived = result_.next();
  if (!arrived)
    return false;
  auto in = arrived->values;
  const auto columns = forms_.size();
  row_writer row{
      out, {.table = out.table_index(table_), .columns = static_cast<std::uint16_t>(columns)}};
  for (std::size_t column = 0, place = 0; column < columns; ++column, ++place) {
    const auto how = forms_[column];
    if (how == form::probed_document) [[unlikely]] {
      const auto document = arrived->is_null(place) ? std::nullopt : std::optional{read_bytes(in)};
      const auto probe = arrived->is_null(++place) ? std::nullopt : std::optional{read_bytes(in)};
      store_probed(column, document, probe, row);
      continue;
    }
    if (arrived->is_null(place)) {
      row.set_null(column);
      continue;
    }
    switch (how) {
    case form::int8:
      row.set_bits(column, read_widened<std::int8_t>(in));
      break;
    case form::uint8:
      row.set_bits(column, read_widened<std::uint8_t>(in));
      break;
    case form::int16:
      row.set_bits(column, read_widened<std::int16_t>(in));
      break;
    case form::uint16:
      row.set_bits(column, read_widened<std::uint16_t>(in));
      break;
    case form::int32:
      row.set_bits(column, read_widened<std::int32_t>(in));
      break;
    case form::uint32:
      row.set_bits(column, read_widened<std::uint32_t>(in));
      break;
    case form::bits64:
      row.set_bits(column, in.read<std::uint64_t>());
      break;
    case form::float32:
      row.set_bits(column, std::bit_cast<std::uint64_t>(double{in.read<float>()}));
      break;
    case form::digits:
      row.set_bits(column, unscaled_of(read_bytes(in)));
      break;
    case form::moment:
      row.set_bits(column, read_moment(in).packed());
      break;
    case form::timestamp:
      row.set_bits(column, read_moment(in).timestamp());
      break;
    case form::duration:
      row.set_bits(column, read_duration(in));
      break;
    default:
      const auto bytes = read_bytes(in);
      needs_marks_ = needs_marks_ || (how == form::document && may_hold_json_scalars(bytes));
      row.set_bytes(column, bytes);
    }
  }
  row.commit();
  return true;
}

} // namespace tailrace::mysql
