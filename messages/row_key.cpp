#include "messages/row_key.hpp"

#include "messages/packing.hpp"

#include <algorithm>

namespace tailrace {

void assign_key(row_key& out, const table_schema& table, row_view row) {
  out.clear();
  for (const auto& part : table.key) {
    const auto& type = table.columns[part.column].type;
    const auto value = row.get(part.column, type);
    if (type.holds_bytes())
      pack_bytes(out, value.bytes);
    else
      pack_number(out, value.bits);
  }
}

std::vector<value> key_values(const table_schema& table, std::string_view key) {
  std::vector<value> values;
  values.reserve(table.key.size());
  for (const auto& part : table.key)
    values.push_back(table.columns[part.column].type.holds_bytes()
                         ? value{.bytes = unpack_bytes(key)}
                         : value{.bits = unpack_number<std::uint64_t>(key)});
  return values;
}

bool same_key(const table_schema& table, row_view left, row_view right) {
  return std::ranges::all_of(table.key, [&](const key_part& part) {
    const auto& type = table.columns[part.column].type;
    return left.get(part.column, type) == right.get(part.column, type);
  });
}

} // namespace tailrace
