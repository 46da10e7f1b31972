#include "connectors/mysql/sink/stored_text.hpp"

#include "connectors/mysql/member_labels.hpp"
#include "connectors/mysql/sink/row_encoding.hpp"

#include <algorithm>
#include <ranges>

namespace tailrace::mysql {
namespace {

/// A bit per member that `text` lists; none if it lists anything else.
std::optional<std::uint64_t> members_in(std::string_view text, const column_type& set) {
  std::uint64_t mask = 0;
  for (const auto item : std::views::split(text, ',')) {
    const auto found = std::ranges::find(set.members, std::string_view{item.begin(), item.end()});
    if (found == set.members.end())
      return std::nullopt;
    mask |= std::uint64_t{1} << (found - set.members.begin());
  }
  return mask;
}

/// A label that is printed like a member is left to the server, unless the collation takes all the
/// characters that are printed as `?` for equal.
bool has_member(const column_type& enumeration, std::string_view label) {
  const auto& collation = enumeration.collation;
  const auto lists = [&](std::string_view text) {
    return std::ranges::find(enumeration.members, text) != enumeration.members.end();
  };
  return lists(label) ||
         ((collation.ends_with("_bin") || collation.find("_0900_") != std::string::npos) &&
          lists(as_printed(std::string{label})));
}

bool fits(byte_buffer& text, const column_type& from, const column_type& to, value value) {
  constexpr std::uint64_t day = 86'400'000'000;
  switch (to.id) {
  case type_id::binary:
    return value.bytes.size() == to.length;
  case type_id::time:
    return value.bits < day;
  case type_id::date:
  case type_id::datetime:
  case type_id::timestamp: {
    const auto at = civil_time::unpack(value.bits);
    return from.id == type_id::timestamp ? value.bits != 0 : at.month != 0 && at.day != 0;
  }
  default:
    text.clear();
    append_utf8_text(text, from, value);
    return to.id == type_id::set ? members_in(view(text), to).has_value()
                                 : has_member(to, view(text));
  }
}

} // namespace

void require_fit(const target_table& table, row_view row) {
  byte_buffer text;
  for (const auto index : table.checked_columns) {
    const auto& plan = table.plan_of(index);
    const auto& from = table.source->columns[index].type;
    if (row.is_null(index) || fits(text, from, plan.type, row.get(index, from)))
      continue;
    constexpr std::size_t most_shown = 80;
    text.clear();
    if (from.id == type_id::binary)
      fmt::format_to(fmt::appender(text), "{} bytes", row.get(index, from).bytes.size());
    else
      append_utf8_text(text, from, row.get(index, from));
    throw failure{fault::permanent, "cannot {} without altering a value", table.purpose}
        .cause("its {} column {} cannot hold exactly '{}'", plan.type.name, plan.name,
               view(text).substr(0, most_shown))
        .remedy("widen the target's column, or change the value in the job; the job then resumes "
                "with nothing lost");
  }
}

std::string stored_text(connection& session, const target_table& table, const target_column& plan,
                        row_view row) {
  byte_buffer given;
  if (plan.type.id == type_id::json) {
    append_stored(given, table, plan, row);
    return session.scalar(fmt::format("SELECT {}", view(given)), table.purpose);
  }
  const auto& type = table.source->columns[plan.source].type;
  append_utf8_text(given, type, row.get(plan.source, type));
  const auto text = view(given);
  if (plan.type.id != type_id::set)
    return std::string{text.substr(0, text.find_last_not_of(' ') + 1)};
  byte_buffer ordered;
  append_text(ordered, plan.type, {.bits = members_in(text, plan.type).value_or(0)});
  return fmt::to_string(ordered);
}

} // namespace tailrace::mysql
