#include "actors/routing/output_planner.hpp"

#include "actors/operators/unapplied.hpp"
#include "actors/routing/announcer.hpp"
#include "actors/routing/destinations.hpp"
#include "actors/routing/revision.hpp"
#include "actors/routing/shard_guard.hpp"
#include "connectors/mysql/ddl/editor.hpp"
#include "connectors/mysql/ddl/spelling.hpp"
#include "connectors/mysql/sink/evolution/wider_type.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace tailrace::routing {
namespace {

using action = table_change::action;
using enum change_tag;

std::vector<table_name> names_of(const std::vector<destination>& destinations) {
  std::vector<table_name> names(destinations.size());
  std::ranges::transform(destinations, names.begin(), &destination::name);
  return names;
}

bool has(const std::vector<table_name>& names, const table_name& name) {
  return std::ranges::count(names, name) > 0;
}

class output_planner {
public:
  output_planner(const schema_change& change, const routing_setup& setup, feed_ledger& ledger,
                 operator_context& context)
      : change_(change), setup_(setup), rules_(setup.rules), policy_(*setup.rules.evolution),
        ledger_(ledger), context_(context), sink_(setup, ledger, context) {}

  schema_change run() {
    adopt_strangers();
    for_each_step(
        change_, [this](auto group) { rename(group); }, [this](const auto& each) { follow(each); });
    for (const auto& [name, feeders] : absent_)
      for (const auto& each : feeders)
        rejoin(name, each);
    ledger_.save();
    return {sink_.finish(), change_.session};
  }

private:
  void adopt_strangers() {
    std::set<table_name> named;
    for (const auto& each : change_.tables) {
      if (each.before && !named.contains(each.before->name) &&
          !ledger_.feeders().contains(each.before->name))
        adopt(ledger_, each.before);
      if (each.after)
        named.insert(each.after->name);
    }
  }

  void follow(const table_change& change) {
    if (change.what == action::created)
      arrive(change);
    else if (change.what == action::altered)
      alter(change);
    else if (change.what == action::truncated)
      truncate(change);
    else if (change.what == action::dropped)
      leave(change);
  }

  /// Forgets an output table that nothing feeds, and leaves it to the sink as it is.
  void release(const table_name& name) {
    if (const auto& output = ledger_.outputs().at(name);
        output.feeders.empty() && !output.is_merged)
      shard_guard::discard(context_.state(), ledger_.take_output(name).serial);
  }

  void arrive(table_change change) {
    const auto name = change.after->name;
    change.needs_copy |= returning_.contains(name);
    const auto destinations = destinations_of(rules_, name);
    const auto previous = ledger_.take_feeder(name);
    auto next = previous && change.before ? *previous : feeder{.serial = ledger_.next_serial()};
    next.set_input(change.after);
    next.targets = names_of(destinations);
    next.has_predecessor = ledger_.has_departed(name);
    ++next.epoch;
    for (const auto& target : previous.value_or(feeder{}).targets)
      if (!change.before || !has(next.targets, target))
        release(target);
    ledger_.put_feeder(name, std::move(next));
    const auto shape = project(rules_, change.after);
    for (const auto& each : destinations)
      join(each, shape, change);
  }

  void join(const destination& to, const projection& shape, const table_change& change) {
    auto& output = ledger_.output_named(to.name);
    const auto& source = shape.input->name;
    const bool has_others = output.is_merged || output.feeders.size() > 1;
    if (!output.table) {
      sink_.create(to.name, to.is_shared, shape, change);
    } else if (!absent_.contains(to.name) && must_start_afresh(output, shape, change)) {
      sink_.create(to.name, to.is_shared, shape, change);
      absent_[to.name] = output.feeders;
    } else if (has_others) {
      sink_.merge(to.name, shape);
    } else {
      sink_.replace(to.name, shape, change);
    }
    if (const auto absent = absent_.find(to.name); absent != absent_.end())
      absent->second.erase(source);
    note_rows(output, shape);
  }

  static void note_rows(output_table& output, const projection& shape) {
    output.keeps_history |= shape.rule->soft_deletes;
    output.has_rival_rows |= shape.has_rival_rows();
  }

  [[nodiscard]] bool must_start_afresh(const output_table& output, const projection& shape,
                                       const table_change& change) const {
    const auto& table = *output.table;
    if (change.removes_rows || !(table.is_exact || shape.input->is_exact))
      return change.removes_rows;
    if (table.key.empty() && output.feeders.size() == 1 && returning_.contains(shape.input->name) &&
        sink_.would_respell(table.name, shape))
      return true;
    if (output.is_merged || output.feeders.size() > 1)
      return (change.before || returning_.contains(shape.input->name)) &&
             !sink_.has_key_for(table.name, shape);
    // Old rows are retracted by their old keys, which a narrower type would alter.
    const auto keeps_values = [&](key_part was, key_part is) {
      const auto& type = shape.columns[is.column].type;
      return !shape.items[is.column].source || becomes_datetime(rules_, type) ||
             mysql::evolution::holds(type, table.columns[was.column].type);
    };
    return key_names(table.columns, table.key) != key_names(shape.columns, shape.key) ||
           (returning_.contains(shape.input->name) &&
            !std::ranges::equal(table.key, shape.key, keeps_values));
  }

  /// Brings a feeder whose rows were in an output table into the one that has taken its place.
  void rejoin(const table_name& target, const table_name& source) {
    const auto found = ledger_.feeders().find(source);
    if (found == ledger_.feeders().end() || !found->second.input)
      return;
    auto input = *found->second.input;
    input.is_exact = true;
    const auto shape = project(rules_, std::make_shared<const table_schema>(std::move(input)));
    if (ledger_.outputs().at(target).table->key.empty())
      throw failure{fault::permanent, "cannot make {} anew for only some of its tables",
                    to_string(target)}
          .cause("it has no key, and the rules of {} have not changed", to_string(source))
          .remedy("route the tables to another name, or start with a new state folder");
    sink_.merge(target, shape);
    note_rows(ledger_.output_named(target), shape);
    context_.copy_again(found->second.id);
  }

  void alter(const table_change& change) {
    auto& source = ledger_.feeder_named(change.after->name);
    source.set_input(change.after);
    const auto after = project(rules_, change.after);
    const auto before = project(rules_, change.before);
    const revision made{before, after, change};
    bool copies = false;
    for (const auto& target : source.targets) {
      auto& output = ledger_.output_named(target);
      copies |= output.is_merged ? alter_merged(target, source, before, after, made, change)
                                 : alter_sole(output, before, after, made, change);
      note_rows(output, after);
    }
    if (copies && !change.needs_copy)
      context_.copy_again(source.id);
  }

  /// Tells whether old rows need a copy, if the sink leaves their values to the job.
  [[nodiscard]] bool outdates_rows(const revision& made, const table_change& change) const {
    return made.changes_filter || made.is_stale || made.adds_values || made.alters_values ||
           (change.removes_rows && policy_.applies(truncate_table));
  }

  bool alter_sole(const output_table& output, const projection& before, const projection& after,
                  const revision& made, const table_change& change) {
    const auto& known = *output.table;
    auto wanted = output_model(rules_, after, known.name, setup_.keeps_tables);
    table_change next{.what = action::altered, .column_sources = made.sources};
    bool copies = made.changes_filter;
    if (after.input->is_exact) {
      wanted = revised(model_behind(known), std::move(wanted), made.sources,
                       output.keeps_history || known.key.empty());
      copies = outdates_rows(made, change);
    } else if (!keeps_definition(before) || !keeps_definition(after)) {
      copies |= made.is_stale || keeps_definition(before) != keeps_definition(after) ||
                (change.removes_rows && policy_.applies(truncate_table));
    } else if ((sink_.is_untouched(before, known.name) && sink_.is_untouched(after, known.name)) ||
               can_repeat_clauses(change, wanted)) {
      next.clauses = change.clauses;
    }
    copies = copies && setup_.keeps_tables;
    next.needs_copy = change.needs_copy || copies;
    next.removes_rows =
        change.removes_rows && !(copies && next.clauses.empty() && policy_.applies(truncate_table));
    next.after = known.id == after.input->id && sink_.is_untouched(after, known.name)
                     ? after.input
                     : sink_.version_of(wanted, known.id, after);
    sink_.alter(std::move(next));
    return copies;
  }

  bool alter_merged(const table_name& target, feeder& source, const projection& before,
                    const projection& after, const revision& made, const table_change& change) {
    if (change.removes_rows)
      follows_removal({action::truncated, change.before}, truncate_table, target);
    sink_.merge(target, after);
    bool revives = false;
    for (std::size_t i = 0; i < after.columns.size(); ++i)
      revives |= !made.sources[i] &&
                 source.retired.contains(mysql::ddl::lower_case(after.columns[i].name));
    for (const auto& each : before.columns)
      if (!mysql::ddl::has_named(after.columns, each.name))
        source.retired.insert(mysql::ddl::lower_case(each.name));
    return setup_.keeps_tables &&
           (revives || made.renames || made.reuses_name || outdates_rows(made, change));
  }

  /// Tells whether the rows that one of several feeders has lost are to go. If not, makes that
  /// known.
  bool follows_removal(const table_change& change, change_tag tag, const table_name& target) const {
    policy_.require_allowed(change);
    if (setup_.keeps_tables && policy_.applies(tag))
      return true;
    spdlog::warn("the source has {} {}, but its rows stay in {}, which other tables feed too",
                 tag == drop_table ? "dropped" : "truncated all or part of",
                 to_string(change.before->name), to_string(target));
    if (setup_.keeps_tables)
      note_unapplied(context_.state(), change.before->name,
                     tag == drop_table ? "DROP" : "TRUNCATE");
    return false;
  }

  void truncate(const table_change& change) {
    auto& source = ledger_.feeder_named(change.after->name);
    source.set_input(change.after);
    ++source.epoch;
    for (const auto& target : source.targets) {
      const auto& output = ledger_.outputs().at(target);
      // Where the policy applies it, a mirror retracts the rows; where not, the sink takes note.
      if (change.after->is_exact ? !policy_.applies(truncate_table) : !output.is_merged)
        sink_.add({action::truncated, output.table, output.table});
      else
        follows_removal(change, truncate_table, target);
    }
  }

  void leave(const table_change& change) {
    const auto& name = change.before->name;
    auto gone = ledger_.take_feeder(name).value();
    const auto heir =
        std::find_if(&change, change_.tables.data() + change_.tables.size(), [&](const auto& each) {
          return each.what == action::created &&
                 (change.needs_copy ? each.after->name == name : each.after->id == gone.id);
        });
    std::vector<table_name> kept;
    if (heir != change_.tables.data() + change_.tables.size()) {
      kept = names_of(destinations_of(rules_, heir->after->name));
      returning_.insert(heir->after->name);
    }
    // What is left are the tables that its retractions are to reach.
    std::erase_if(gone.targets, [&](const table_name& target) {
      if (has(kept, target))
        return false;
      const auto& output = ledger_.outputs().at(target);
      if (!change.needs_copy && (output.is_merged || !output.feeders.empty()))
        return !follows_removal(change, drop_table, target);
      if (!change.needs_copy)
        sink_.add({action::dropped, output.table});
      release(target);
      return true;
    });
    if (change.before->is_exact) {
      gone.set_input(change.before);
      gone.epoch = ledger_.next_serial();
      ledger_.note_departure(name, gone);
    }
  }

  void rename(std::span<const table_change> group) {
    std::vector<feeder> sources;
    std::map<table_name, output_table> moved;
    for (const auto& each : group) {
      auto& source = sources.emplace_back(ledger_.take_feeder(each.before->name).value());
      const auto next = names_of(destinations_of(rules_, each.after->name));
      for (std::size_t i = 0; i < next.size(); ++i)
        if (source.targets.at(i) != next[i])
          moved[next[i]] = ledger_.take_output(source.targets[i]);
      source.targets = next;
      source.set_input(each.after);
    }
    for (const auto& each : group)
      for (const auto& target : ledger_.take_feeder(each.after->name).value_or(feeder{}).targets)
        release(target);
    for (const auto& [name, output] : moved)
      ledger_.output_named(name) = output;
    for (std::size_t i = 0; i < group.size(); ++i) {
      ledger_.put_feeder(group[i].after->name, sources[i]);
      for (const auto& target : sources[i].targets)
        if (moved.contains(target))
          rename_output(target, project(rules_, group[i].after));
    }
  }

  void rename_output(const table_name& name, const projection& shape) {
    auto& output = ledger_.output_named(name);
    const auto before = output.table;
    if (before->id == shape.input->id && sink_.is_untouched(shape, name)) {
      output.table = shape.input;
    } else {
      auto model = model_behind(*before);
      mysql::ddl::rename_table(model, name);
      output.table = sink_.version_of(model, before->id, shape);
    }
    sink_.add({action::renamed, before, output.table});
  }

  const schema_change& change_;
  const routing_setup& setup_;
  const rule_set& rules_;
  const evolution_policy& policy_;
  feed_ledger& ledger_;
  operator_context& context_;
  announcer sink_;
  /// Source tables that have left in this change, to come back in it.
  std::set<table_name> returning_;
  /// Output tables that this change has made anew, each with the feeders that are not in it yet.
  std::map<table_name, std::set<table_name>> absent_;
};

} // namespace

schema_change plan_outputs(const schema_change& change, const routing_setup& setup,
                           feed_ledger& ledger, operator_context& context) {
  return output_planner{change, setup, ledger, context}.run();
}

void adopt(feed_ledger& ledger, const table_ref& table) {
  feeder source{.serial = ledger.next_serial(), .targets = {table->name}};
  source.set_input(table);
  if (auto& output = ledger.output_named(table->name); !output.table) {
    auto plain = *table;
    plain.is_exact = false;
    output = {std::make_shared<const table_schema>(std::move(plain)), ledger.next_serial()};
  }
  ledger.put_feeder(table->name, std::move(source));
}

} // namespace tailrace::routing
