#include "connectors/mysql/ddl/column_rules.hpp"

#include "connectors/charset.hpp"
#include "messages/failure.hpp"

#include <algorithm>
#include <array>

namespace tailrace::mysql::ddl {
namespace {

struct string_type {
  std::string_view text;
  std::string_view binary;
  /// In bytes; 0 where the column's length says.
  std::uint64_t capacity = 0;
};

constexpr auto string_types = std::to_array<string_type>({
    {"char", "binary"},
    {"varchar", "varbinary"},
    {"tinytext", "tinyblob", 0xff},
    {"text", "blob", 0xffff},
    {"mediumtext", "mediumblob", 0xff'ffff},
    {"longtext", "longblob", 0xffff'ffff},
});

constexpr std::uint64_t max_varchar_bytes = 0xffff;

const string_type* find_string_type(const column_type& type) {
  const auto* found = std::ranges::find_if(string_types, [&](const string_type& entry) {
    return entry.text == type.name || entry.binary == type.name;
  });
  return found == string_types.end() ? nullptr : found;
}

bool takes_collation(const column_type& type) {
  return type.id >= type_id::enumeration && type.id <= type_id::text;
}

void set_collation(column_type& type, const std::string& collation) {
  if (collation == "binary" && type.id == type_id::text) {
    type = {.id = type_id::binary,
            .name = std::string{find_string_type(type)->binary},
            .length = type.length};
  } else {
    type.charset = charset_of(collation);
    type.collation = collation;
  }
}

/// Turns TEXT(n), BLOB(n) and an overlong VARCHAR into the smallest large type that has room.
void fit_length(column_type& type) {
  const auto* entry = find_string_type(type);
  if (entry == nullptr)
    return;
  const bool is_text = type.id == type_id::text;
  const auto bytes = std::uint64_t{type.length} * (is_text ? max_character_bytes(type.charset) : 1);
  if (entry->capacity == 0 ? bytes <= max_varchar_bytes : bytes == 0)
    return;
  entry = std::find_if(string_types.begin(), string_types.end() - 1,
                       [&](const string_type& other) { return other.capacity >= bytes; });
  type.name = is_text ? entry->text : entry->binary;
  type.length = 0;
}

bool is_resizable(const column_type& type) {
  const auto capacity = large_type_capacity(type);
  return capacity != 0 && capacity != string_types.back().capacity;
}

/// The length that the server reports for a column, where that can be 64 or more.
std::uint64_t reported_length(const column_type& type) {
  if (type.id == type_id::json || type.id == type_id::geometry)
    return string_types.back().capacity;
  if (type.id == type_id::decimal)
    return type.length + (type.scale > 0 ? 1 : 0) + (type.is_unsigned ? 0 : 1);
  std::uint64_t length = std::max<std::uint64_t>(large_type_capacity(type), type.length);
  for (const auto& label : type.members)
    length = type.id == type_id::set ? length + (length > 0 ? 1 : 0) + label.size()
                                     : std::max<std::uint64_t>(length, label.size());
  return length;
}

std::uint32_t default_display_width(const column_type& type) {
  if (type.name == "bigint")
    return 20;
  const std::uint32_t digits = type.name == "tinyint"     ? 3
                               : type.name == "smallint"  ? 5
                               : type.name == "mediumint" ? 8
                                                          : 10;
  return type.is_unsigned ? digits : digits + 1;
}

/// Keeps a width only where it says something, so that all versions describe a plain INT alike.
void settle_display_width(column_model& column, const statement_context& context) {
  auto& type = column.type;
  const bool is_flag = type.name == "tinyint" && type.length == 1 && !type.is_unsigned;
  if (column.zerofill)
    type.length = type.length == 0 ? default_display_width(type) : type.length;
  else if (type.length == default_display_width(type) || (context.mysql_since(80019) && !is_flag))
    type.length = 0;
}

} // namespace

std::uint64_t large_type_capacity(const column_type& type) {
  const auto* entry = find_string_type(type);
  return entry == nullptr ? 0 : entry->capacity;
}

std::string text_in_column(const literal& value, const column_type& type) {
  if (value.kind != literal::form::bytes || type.charset.empty() || type.charset == "binary")
    return value.value;
  byte_buffer text;
  append_utf8(text, type.charset, value.value);
  return std::string{view(text)};
}

column_model resolve_column(const column_edit& edit, const std::string& table_collation,
                            const std::string& conversion, const statement_context& context) {
  auto column = edit.column;
  auto& type = column.type;
  if (edit.encoding.binary_order && !conversion.empty())
    throw failure(fault::permanent, "no clause gives column '{}' both BINARY and a conversion",
                  column.name);
  if (takes_collation(type)) {
    const auto own = resolve_collation(edit.encoding, [&] { return table_collation; }, context);
    const bool says_binary = own == "binary" && !edit.encoding.empty();
    set_collation(type,
                  conversion.empty() || says_binary || column.is_spelled() ? own : conversion);
  }
  fit_length(type);
  for (const auto& label : edit.labels) {
    auto& member = type.members.emplace_back(text_in_column(label, type));
    if (type.charset != "binary")
      member.erase(member.find_last_not_of(' ') + 1);
  }
  if (type.id == type_id::integer)
    settle_display_width(column, context);
  else if (type.id == type_id::year || type.id == type_id::date || type.id >= type_id::json)
    type.length = 0;
  else if (type.id == type_id::decimal && type.length == 0)
    type.length = 10;
  if (type.id == type_id::timestamp && !context.explicit_defaults_for_timestamp &&
      !edit.says_null && !column.generated)
    column.nullable = false;
  set_default(column, edit.default_value, context);
  return column;
}

void size_by_former(column_type& type, const column_type& former) {
  if (!is_resizable(type))
    return;
  // The server divides even a length that counts characters already.
  const auto width = takes_collation(former) ? max_character_bytes(former.charset) : 1;
  type.length =
      static_cast<std::uint32_t>(std::max<std::uint64_t>(reported_length(former) / width, 1));
  fit_length(type);
}

void size_by_length(column_type& type) {
  if (!is_resizable(type))
    return;
  const bool is_text = type.id == type_id::text;
  type.length = static_cast<std::uint32_t>(large_type_capacity(type) /
                                           (is_text ? max_character_bytes(type.charset) : 1));
  type.name = is_text ? "text" : "blob";
}

void convert_column(column_model& column, const std::string& collation) {
  auto& type = column.type;
  if (!takes_collation(type) || type.charset == "binary" || column.is_spelled())
    return;
  if (const auto capacity = large_type_capacity(type); capacity != 0)
    type.length = static_cast<std::uint32_t>(capacity / max_character_bytes(type.charset));
  set_collation(type, collation);
  fit_length(type);
}

} // namespace tailrace::mysql::ddl
