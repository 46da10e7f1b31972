#include "connectors/flink/column_reader.hpp"

#include "connectors/charset.hpp"
#include "connectors/flink/calendar.hpp"
#include "connectors/flink/decimal.hpp"
#include "connectors/flink/geometry.hpp"
#include "connectors/flink/java_text.hpp"
#include "connectors/flink/nested.hpp"
#include "connectors/flink/types.hpp"
#include "messages/failure.hpp"
#include "messages/json_marks.hpp"

namespace tailrace::flink {
namespace {

void append_members(byte_buffer& out, const column_type& form, std::uint64_t members) {
  json_builder array{out, false};
  for (auto rest = members; rest != 0; rest &= rest - 1)
    array.add(string_type(),
              datum::of_text(form.members.at(static_cast<std::size_t>(std::countr_zero(rest)))));
  array.close();
}

bool is_lossless(const sql_type& from, const sql_type& to) {
  if (is_exact(from) && is_exact(to))
    return holds_all(to, from);
  return (is_text(to) && !is_binary(from)) || (is_temporal(from) && is_timestamp(to)) ||
         (is_exact(from) && is_float(to));
}

} // namespace

column_reader::column_reader(const column& source, bool tinyint1_as_boolean)
    : form_(source.type), type_(logical_type(source, tinyint1_as_boolean)),
      natural_(logical_type(form_, false)), decoding_(choose_decoding()),
      conversion_(conversion::between(natural_, type_, cast_mode::declare, source.zone)) {
  if (!conversion_)
    throw failure{fault::permanent, "cannot read column '{}', a MySQL {}, as {}", source.name,
                  describe(form_), to_string(type_)}
        .remedy("declare it as {}", to_string(logical_type(form_, true)));
  if (conversion_->is_identity())
    shortcut_ = decoding_;
  else
    may_not_fit_ = !is_lossless(natural_, type_);
}

column_reader::decoding column_reader::choose_decoding() {
  if (type_.kind == sql_kind::null)
    natural_ = type_;
  switch (form_.id) {
  case type_id::integer:
    if (type_.kind == sql_kind::boolean || is_interval(type_))
      natural_ = type_;
    return form_.is_unsigned ? decoding::unsigned_number : decoding::signed_number;
  case type_id::bit:
    if (is_binary(type_)) {
      natural_ = bytes_type();
      return decoding::other;
    }
    natural_ = type_.kind == sql_kind::boolean ? type_ : decimal_type(20, 0);
    return decoding::unsigned_number;
  case type_id::decimal:
    if (!form_.holds_bytes())
      return decoding::signed_number;
    return is_text(natural_) ? decoding::bytes : decoding::other;
  case type_id::year:
  case type_id::time:
    return decoding::signed_number;
  case type_id::set:
    if (type_.kind != sql_kind::array)
      natural_ = string_type();
    return decoding::other;
  case type_id::text:
    return form_.charset.starts_with("utf8") ? decoding::bytes : decoding::other;
  case type_id::json:
    if (is_nested(type_))
      natural_ = type_;
    return decoding::other;
  case type_id::geometry:
    return is_binary(type_) ? decoding::bytes : decoding::other;
  case type_id::binary:
    return decoding::bytes;
  default:
    return decoding::other;
  }
}

datum column_reader::decode(const value& stored, text_arena& arena) const {
  if (decoding_ == decoding::signed_number)
    return datum::of_number(stored.as_signed());
  if (decoding_ == decoding::unsigned_number)
    return datum::of_number(stored.bits);
  if (decoding_ == decoding::bytes)
    return datum::of_text(stored.bytes);
  switch (form_.id) {
  case type_id::float32:
  case type_id::float64:
    return datum::of_real(stored.as_double());
  case type_id::decimal:
    return datum::of_number(
        numeral::parse(stored.bytes).value().unscaled(form_.scale, rounding::refuse).value());
  case type_id::bit:
    // The lowest byte comes first, as in Debezium.
    return arena.keep({reinterpret_cast<const char*>(&stored.bits), (form_.length + 7) / 8});
  case type_id::date:
  case type_id::datetime: {
    const auto reading = civil_time::unpack(stored.bits);
    const auto micros = to_micros(reading);
    return micros ? datum::of_number(*micros) : datum::of_invalid_date(reading);
  }
  case type_id::timestamp:
    return stored.bits == 0 ? datum::of_invalid_date({}) : datum::of_number(stored.bits);
  case type_id::enumeration:
    return stored.bits == 0 ? datum::of_text("") : arena.keep(form_.members.at(stored.bits - 1));
  case type_id::json:
    if (!has_json_marks(stored.bytes))
      return datum::of_text(stored.bytes);
    return arena.build([&](byte_buffer& out) { append_unmarked(out, stored.bytes); });
  default:
    break;
  }
  return arena.build([&](byte_buffer& out) {
    if (form_.id == type_id::text)
      append_utf8(out, form_.charset, stored.bytes);
    else if (form_.id == type_id::geometry)
      append_geojson(out, stored.bytes);
    else if (natural_.kind == sql_kind::array)
      append_members(out, form_, stored.bits);
    else
      append_text(out, form_, stored);
  });
}

datum column_reader::read(const value& stored, text_arena& arena) const {
  const auto natural = decode(stored, arena);
  if (natural.is_invalid_date() && is_text(type_))
    return arena.build([&](byte_buffer& out) { append_text(out, form_, stored); });
  if (const auto converted = (*conversion_)(natural, arena))
    return *converted;
  throw failure{fault::permanent, "{} does not fit the declared type {}",
                describe(natural_, natural), to_string(type_)}
      .remedy("declare the column as {}", to_string(logical_type(form_, false)));
}

} // namespace tailrace::flink
