#include "actors/routing/shard_guard.hpp"

#include "actors/operators/collation_key.hpp"
#include "actors/routing/destinations.hpp"
#include "actors/routing/pattern_route.hpp"
#include "connectors/charset.hpp"
#include "connectors/mysql/ddl/spelling.hpp"
#include "messages/packing.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>

namespace tailrace::routing {
namespace {

std::string claims_folder(std::uint64_t target_serial) {
  return fmt::format("claims/{}/", target_serial);
}

/// Appends a value as a person reads it.
void append_value(byte_buffer& out, const column_type& type, value given) {
  if (type.id == type_id::text)
    append_utf8(out, type.charset, given.bytes);
  else
    append_text(out, type, given);
}

/// What is left of a value's text once all is gone that a column of type `held` does not compare.
std::string comparable(std::string_view text, const column_type& held) {
  if (held.id == type_id::text)
    return collation_key(held.collation, text);
  if (held.id != type_id::binary && text.find('.') != std::string_view::npos) {
    text = text.substr(0, text.find_last_not_of('0') + 1);
    text.remove_suffix(text.ends_with('.') ? 1 : 0);
  }
  constexpr std::string_view midnight = " 00:00:00";
  text.remove_suffix(held.id == type_id::datetime && text.ends_with(midnight) ? midnight.size()
                                                                              : 0);
  return std::string{text};
}

/// So that numbers, like other text, mostly lie in the order in which a copy has them.
void append_part(std::string& name, std::string_view text) {
  const bool is_number = std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
  name += static_cast<char>(is_number ? std::min<std::size_t>(text.size(), INT8_MAX) : INT8_MAX);
  append_ordered(name, text);
}

std::string yaml_quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", "''") + "'";
}

} // namespace

paged_folder& shard_guard::turn_to(const shard& from, row_view row) {
  auto& [serial, name] = key_;
  serial = from.target_serial;
  name.clear();
  for (std::size_t i = 0; i < from.rows->key.size(); ++i) {
    const auto place = from.rows->key[i].column;
    const auto& type = from.rows->columns[place].type;
    text_.clear();
    append_value(text_, type, row.get(place, type));
    append_part(name,
                comparable(view(text_), from.target->columns[from.target->key[i].column].type));
  }
  auto found = claims_.find(serial);
  if (found == claims_.end())
    found = claims_.try_emplace(serial, state_, claims_folder(serial)).first;
  return **used_.insert(&found->second).first;
}

bool shard_guard::admits(const shard& from, row_view row) {
  if (row.kind() == change_kind::update_before)
    return true;
  auto& claims = turn_to(from, row);
  const auto& name = key_.second;
  const auto held = claims.find(name);
  const bool is_own = held && load<std::uint64_t>(held->data()) == from.serial;
  if (row.is_present() && !from.has_departed) {
    const auto numbers = std::bit_cast<std::array<char, 16>>(std::array{from.serial, from.epoch});
    const std::string_view claim{numbers.data(), numbers.size()};
    if (held && !is_own)
      take(from, row, *held);
    if (held != claim)
      claims.put(name, claim);
    return true;
  }
  if (const auto open = disputes_.find(key_);
      open != disputes_.end() && open->second.holder_serial == from.serial)
    disputes_.erase(open);
  if (is_own)
    claims.erase(name);
  return is_own || !held || from.keeps_removals;
}

void shard_guard::take(const shard& from, row_view row, std::string_view held) {
  const auto serial = unpack_number<std::uint64_t>(held);
  const auto epoch = unpack_number<std::uint64_t>(held);
  const auto holder = std::ranges::find_if(ledger_.feeders(), [&](const auto& each) {
    return each.second.serial == serial && each.second.epoch == epoch;
  });
  if (holder == ledger_.feeders().end())
    return;
  text_.clear();
  for (const auto& part : from.rows->key) {
    const auto& each = from.rows->columns[part.column];
    fmt::format_to(fmt::appender(text_), "{}{} = ", text_.size() > 0 ? ", " : "", each.name);
    append_value(text_, each.type, row.get(part.column, each.type));
  }
  constexpr std::size_t longest_shown = 200;
  const auto shown = mysql::ddl::mend_utf8(std::string{view(text_).substr(0, longest_shown)});
  if (const auto [open, is_new] = disputes_.try_emplace(key_, &from, holder->first, serial, shown);
      !is_new)
    refuse(open->second);
}

void shard_guard::end_batch() {
  for (auto* const claims : std::exchange(used_, {}))
    claims->flush();
  if (!disputes_.empty())
    refuse(disputes_.begin()->second);
}

void shard_guard::refuse(const dispute& found) const {
  const auto& target = *found.taker->target;
  const auto* rule = transform_of(rules_, found.taker->source);
  const auto tables = feeders_pattern(rules_, target.name);
  std::string key;
  for (const auto& part : target.key)
    key += ", " + target.columns[part.column].name;
  const auto projection = fmt::format(
      "{}, __schema_name__ AS source_database, __table_name__ AS source_table",
      rule != nullptr && !rule->projection_text.empty() ? rule->projection_text : R"(\*)");
  throw failure{fault::permanent, "a row of {} would overwrite a row of {} in {}",
                to_string(found.taker->source), to_string(found.holder), to_string(target.name)}
      .cause("both have the key {}", found.shown_key)
      .remedy("extend the key as below{}, then run with --resnapshot {}\n"
              "    transform:\n"
              "      - source-table: {}\n"
              "        projection: {}\n"
              "        primary-keys: source_database, source_table{}",
              rule != nullptr ? ", in " + rule->label : "", yaml_quoted(tables),
              yaml_quoted(tables),
              projection.find_first_of("#:\n`'") == std::string::npos ? projection
                                                                      : yaml_quoted(projection),
              key);
}

void shard_guard::discard(keyed_state& state, std::uint64_t target_serial) {
  state.discard(claims_folder(target_serial));
}

std::string feeders_pattern(const rule_set& rules, const table_name& target) {
  std::string patterns;
  for (const auto& route : rules.routes)
    if (route.may_feed(target))
      mysql::ddl::append_item(patterns, ", ", route.source_text);
  if (patterns.empty() || (rules.captures && rules.captures(target)))
    mysql::ddl::append_item(patterns, ", ", pattern_of(target));
  return patterns;
}

} // namespace tailrace::routing
