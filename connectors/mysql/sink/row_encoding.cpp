#include "connectors/mysql/sink/row_encoding.hpp"

#include "connectors/charset.hpp"
#include "connectors/mysql/sink/json_literal.hpp"
#include "connectors/mysql/sql_text.hpp"
#include "messages/json_marks.hpp"
#include "messages/scalar_text.hpp"

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <utility>

namespace tailrace::mysql {
namespace {

const column_type& type_of(const target_table& table, const target_column& plan) {
  return table.source->columns[plan.source].type;
}

void append_escaped(byte_buffer& out, std::string_view bytes) {
  const auto is_special = [](auto byte) { return byte == '\\' || byte == '\t' || byte == '\n'; };
  for (;;) {
    auto* to = room(out, bytes.size() + 1);
    const auto plain = copy_plain(to, bytes, is_special);
    to += plain;
    if (plain == bytes.size())
      return settle(out, to);
    *to++ = '\\';
    *to++ = bytes[plain] == '\\' ? '\\' : bytes[plain] == '\t' ? 't' : 'n';
    settle(out, to);
    bytes.remove_prefix(plain + 1);
  }
}

/// How many values of `row` are of type `id` and satisfy `test`.
std::size_t count_values(const target_table& table, row_view row, type_id id, const auto& test) {
  return static_cast<std::size_t>(std::ranges::count_if(table.columns, [&](const auto& plan) {
    const auto& type = type_of(table, plan);
    return type.id == id && !row.is_null(plan.source) && test(plan, row.get(plan.source, type));
  }));
}

void append_plain_literal(byte_buffer& out, const target_column& plan, const column_type& type,
                          value value) {
  if (type.id == type_id::binary || type.id == type_id::geometry) {
    append(out, "X'");
    boost::algorithm::hex(value.bytes, std::back_inserter(out));
    append(out, "'");
  } else if (type.id < type_id::enumeration) {
    append_literal(out, type, value);
  } else {
    const bool is_point = plan.type.name == "point";
    byte_buffer text;
    append_utf8_text(text, type, value);
    append(out, is_point ? "ST_PointFromText(" : "");
    append_quoted(out, view(text));
    append(out, is_point ? ")" : "");
  }
}

void append_value(byte_buffer& out, const target_table& table, const target_column& plan,
                  row_view row) {
  const auto& type = type_of(table, plan);
  if (row.is_null(plan.source)) {
    append(out, "NULL");
  } else if (const auto value = row.get(plan.source, type); table.is_plain) {
    append_plain_literal(out, plan, type, value);
  } else if (type.id == type_id::json && plan.type.id == type_id::json &&
             !survives_parsing(value.bytes)) {
    append_json_expression(out, value.bytes);
  } else if (type.id != type_id::json && (plan.by_number || type.members.empty())) {
    append_literal(out, type, value);
  } else {
    byte_buffer text;
    append_utf8_text(text, type, value);
    append(out, text_literal(view(text)));
  }
}

} // namespace

void append_utf8_text(byte_buffer& out, const column_type& type, value value) {
  if (type.id == type_id::text)
    append_utf8(out, type.charset, value.bytes);
  else if (type.id == type_id::json && has_json_marks(value.bytes))
    append_unmarked(out, value.bytes);
  else
    append_text(out, type, value);
}

void append_stored(byte_buffer& out, const target_table& table, const target_column& plan,
                   row_view row) {
  const bool is_json = plan.type.id == type_id::json;
  const bool is_trimmed = plan.is_rewritten && plan.type.id == type_id::text;
  append(out, is_json ? "CAST(" : is_trimmed ? "RTRIM(" : "");
  append_value(out, table, plan, row);
  append(out, is_json ? " AS JSON)" : is_trimmed ? ")" : "");
}

void append_match(byte_buffer& out, const target_table& table, std::span<const key_part> parts,
                  row_view row) {
  std::string_view separator;
  for (const auto& part : parts) {
    const auto& plan = table.plan_of(part.column);
    append(out, std::exchange(separator, " AND "));
    append(out, plan.name);
    append(out, row.is_null(part.column) ? " IS NULL" : " = ");
    if (!row.is_null(part.column))
      append_stored(out, table, plan, row);
  }
}

void append_sent(byte_buffer& out, const target_column& plan, const column_type& type,
                 value value) {
  static const column_type number{.is_unsigned = true};
  append_text(out, plan.by_number && type.id != type_id::integer ? number : type, value);
}

void append_line(byte_buffer& out, const target_table& table, row_view row) {
  for (const auto& plan : table.columns) {
    const auto& type = type_of(table, plan);
    if (row.is_null(plan.source)) {
      append(out, "\\N");
    } else if (const auto value = row.get(plan.source, type); type.holds_bytes()) {
      append_escaped(out, value.bytes);
    } else if (plan.by_number || type.members.empty()) {
      append_sent(out, plan, type, value);
    } else {
      byte_buffer labels;
      append_text(labels, type, value);
      append_escaped(out, view(labels));
    }
    out.push_back('\t');
  }
  *(out.end() - 1) = '\n';
}

void append_tuple(byte_buffer& out, const target_table& table, row_view row) {
  out.push_back('(');
  std::string_view separator;
  for (const auto& plan : table.columns) {
    append(out, std::exchange(separator, ","));
    append_value(out, table, plan, row);
  }
  out.push_back(')');
}

std::size_t count_invalid_members(const target_table& table, row_view row) {
  return count_values(
      table, row, type_id::enumeration,
      [](const target_column& plan, value member) { return plan.by_number && member.bits == 0; });
}

bool needs_literals(const target_table& table, row_view row) {
  return table.has_enum_or_json &&
         (count_invalid_members(table, row) > 0 ||
          count_values(table, row, type_id::json, [](const target_column&, value document) {
            return !survives_parsing(document.bytes);
          }) > 0);
}

} // namespace tailrace::mysql
