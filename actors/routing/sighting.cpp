#include "actors/routing/sighting.hpp"

#include "actors/routing/destinations.hpp"
#include "actors/routing/feed_ledger.hpp"
#include "actors/routing/revision.hpp"
#include "messages/schema_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace tailrace::routing {
namespace {

bool has_new_rule(const routing_setup& setup, const sighting& known, const table_ref& before) {
  try {
    return sight(setup, before).digest != known.digest;
  } catch (const failure&) {
    // The rule that delivered the table did fit it.
    return true;
  }
}

/// Rows without a key are found by all their values, so those must stay as the sink has them.
recourse recourse_without_key(const revision& made, bool is_shared) {
  if (is_shared)
    return made.drops || made.renames || made.retypes || made.reuses_name ? recourse::retract
                                                                          : recourse::none;
  if (made.reuses_name || (made.retypes && made.renames))
    return recourse::start_afresh;
  return made.retypes ? recourse::retract : recourse::none;
}

/// Among rows that may share a key, a materializer finds one by all its values too. It follows a
/// change of the output's columns, which a shared output does not make.
bool loses_rivals(const revision& made, bool is_shared) {
  return made.recomputes || made.reuses_name ||
         (is_shared && (made.drops || made.renames || made.alters_values));
}

} // namespace

sighting sight(const routing_setup& setup, const table_ref& table) {
  const auto shape = project(setup.rules, table);
  auto seed = std::to_string(shape.digest);
  for (const auto& each : destinations_of(setup.rules, table->name))
    seed += state_name(" ", each.name);
  return {.table = table,
          .is_mirrored = setup.mirrors(shape),
          .digest = derived_table_id(seed),
          .rows_digest = shape.rows_digest};
}

std::string serialize(const sighting& seen) {
  return fmt::format("{:d} {:d} {:d} {} {}\n{}", seen.is_shown, seen.is_copying, seen.is_mirrored,
                     seen.digest, seen.rows_digest, to_json(*seen.table));
}

sighting parse_sighting(const std::string& stored) {
  const auto line_end = stored.find('\n');
  sighting seen{std::make_shared<const table_schema>(
      table_from_json(std::string_view{stored}.substr(line_end + 1)))};
  std::istringstream{stored.substr(0, line_end)} >> seen.is_shown >> seen.is_copying >>
      seen.is_mirrored >> seen.digest >> seen.rows_digest;
  return seen;
}

recourse recourse_for(const routing_setup& setup, const sighting& known,
                      const table_change& change) {
  const auto after = project(setup.rules, change.after);
  if (!known.is_mirrored && !setup.mirrors(after))
    return recourse::none;
  const bool is_replaced = change.what == table_change::action::created;
  if (is_replaced && has_new_rule(setup, known, change.before))
    return after.key.empty() || after.rows_digest != known.rows_digest ? recourse::start_afresh
                                                                       : recourse::none;
  if (after.key.empty() && !known.is_mirrored)
    return recourse::start_afresh;
  const auto before = project(setup.rules, change.before);
  const revision made{before, after,
                      is_replaced ? compared_by_name(change.before, change.after) : change};
  const bool is_shared = std::ranges::any_of(destinations_of(setup.rules, change.after->name),
                                             &destination::is_shared);
  // What was emitted is remembered by the values of the input's rows.
  const bool forgets = after.must_remember && change.before->columns != change.after->columns;
  const bool is_lost = after.key.empty()
                           ? made.recomputes
                           : before.has_rival_rows() != after.has_rival_rows() ||
                                 (after.has_rival_rows() && loses_rivals(made, is_shared));
  const bool retracts = made.changes_key || made.changes_filter || forgets || is_lost;
  return std::max(retracts ? recourse::retract : recourse::none,
                  after.key.empty() ? recourse_without_key(made, is_shared) : recourse::none);
}

bool is_plain_rename(const routing_setup& setup, const table_change& rename) {
  const auto& from = rename.before->name;
  const auto& to = rename.after->name;
  const auto can_follow = [&](const destination& was, const destination& is) {
    return was.name == is.name
               ? was.is_shared && is.is_shared
               : !was.is_shared && !is.is_shared && (was.name == from) == (is.name == to);
  };
  const auto after = project(setup.rules, rename.after);
  return std::ranges::equal(destinations_of(setup.rules, from), destinations_of(setup.rules, to),
                            can_follow) &&
         project(setup.rules, rename.before).digest == after.digest &&
         !(after.must_remember && setup.keeps_tables);
}

} // namespace tailrace::routing
