#include "actors/verify/survey.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <re2/re2.h>

#include <algorithm>

namespace tailrace::verify {
namespace {

/// Some servers have all names in lower case.
bool is_like(const table_name& one, const table_name& other) {
  return boost::iequals(one.table, other.table) && boost::iequals(one.database, other.database);
}

} // namespace

survey::survey(const job_access& access, ends& servers, const job_watch& watch, bool keeps_surplus)
    : access_(access), servers_(servers), watch_(watch), keeps_surplus_(keeps_surplus),
      has_lost_shard_(watch.has_lost_shard()) {
  std::set<std::size_t> sinks;
  for (std::size_t i = 0; i < access.targets.size(); ++i) {
    const auto& node = access.graph.sinks[i];
    if (access.targets[i]) {
      sinks.insert(i);
      addresses_[i] = servers.target(i).address();
    } else if (node.sink->describe().keeps_tables) {
      gaps.emplace_back(fmt::format("the sink '{}'", node.id), "its tables cannot be read back");
    } else {
      notes.push_back(fmt::format("not compared: the sink '{}', which keeps no tables", node.id));
    }
  }
  read_sources();
  find_hidden_tables();
  job.emplace(access.graph, captured_, sinks, std::stop_token{});
  for (const auto& each : job->misfits())
    misfits.push_back({"unfit", "", each.what()});
  for (const auto& each : job->outputs())
    ++writers_[{addresses_.at(each.sink), each.written()->name}];
  for (const auto sink : sinks)
    survey_sink(sink);
}

void survey::read_sources() {
  for (std::size_t i = 0; i < access_.sources.size(); ++i) {
    auto& own = captured_.emplace_back();
    if (!access_.sources[i])
      continue;
    for (auto& table : servers_.source(i).tables()) {
      table.id = (table_id{i} << 32) + own.size() + 1;
      own.push_back(std::make_shared<const table_schema>(std::move(table)));
    }
  }
}

void survey::find_hidden_tables() {
  for (std::size_t i = 0; i < access_.sources.size(); ++i) {
    if (!access_.sources[i] || !servers_.source(i).may_hide_tables())
      continue;
    const auto state = watch_.records_of(0).state;
    const auto known = state ? servers_.source(i).captured_in(*state, access_.graph.sources[i].id)
                             : std::vector<table_name>{};
    may_miss_shards_ = may_miss_shards_ || known.empty();
    std::set<table_name> seen;
    for (const auto& table : captured_[i])
      seen.insert(table->name);
    for (const auto& name : known)
      if (!seen.contains(name))
        note_if_hidden(i, name);
  }
}

bool survey::note_if_hidden(std::size_t source, const table_name& name) {
  const auto denial = access_.sources[source] ? servers_.source(source).denial_of(name) : "";
  if (!denial.empty() && hidden_.emplace(source, name).second)
    gaps.emplace_back(to_string(name), denial);
  return !denial.empty();
}

void survey::survey_sink(std::size_t sink) {
  std::map<table_name, bool> others;
  for (auto& each : servers_.target(sink).tables(watch_.records_of(sink)))
    others[std::move(each.name)] = each.keeps_removed_rows;
  const auto& node = access_.graph.sinks[sink];
  std::set<std::size_t> fed_inputs;
  for (const auto& each : job->outputs()) {
    if (each.sink != sink)
      continue;
    fed_inputs.insert(each.input);
    const auto found = others.find(each.written()->name);
    add_table(each, found != others.end() && found->second);
  }
  for (const auto& [name, keeps_removed_rows] : others)
    if (!writers_.contains({addresses_.at(sink), name}))
      add_stranger(sink, {name, keeps_removed_rows});
  for (std::size_t i = 0; i < node.inputs.size() && job->misfits().empty(); ++i)
    if (!fed_inputs.contains(i))
      gaps.emplace_back(fmt::format("what '{}' gives to the sink", node.inputs[i]),
                        "its source has no such table now, or none that can be read again");
}

void survey::add_table(const output& rows, bool keeps_removed_rows) {
  const auto& written = *rows.written();
  const bool may_merge = written.is_exact || std::ranges::any_of(rows.feeds, [&](const feed& each) {
                           return !is_like(each.input->name, written.name);
                         });
  const bool may_lack_feeds =
      (may_merge && !hidden_.empty()) ||
      (written.is_exact &&
       (!job->misfits().empty() || std::ranges::count(access_.sources, nullptr) > 0));
  comparison plan{rows, servers_.target(rows.sink).examine(rows.written()), access_,
                  may_lack_feeds || writers_.at({addresses_.at(rows.sink), written.name}) > 1};
  const auto name = to_string(written.name);
  if (!plan.fit.existing)
    misfits.push_back({"missing-table", name});
  for (const auto& column : plan.missing_columns)
    misfits.push_back({"missing-column", name, column});
  if (!plan.fit.misfit.empty())
    misfits.push_back({"unfit", name, plan.fit.misfit});
  if (!plan.stored) {
    if (plan.fit.existing)
      gaps.emplace_back(name, "the source's rows determine none of its columns");
    return;
  }
  if (keeps_removed_rows)
    plan.notes.emplace_back("it has kept its rows through a TRUNCATE or DROP that was not applied");
  const auto* why_surplus_stays =
      keeps_surplus_                        ? "--keep-surplus"
      : keeps_removed_rows                  ? "it may have been kept through a TRUNCATE or DROP"
      : has_lost_shard_ && written.is_exact ? "it may be of a merged table that is gone"
      : !hidden_.empty()                    ? "it may be of a table that the account may not read"
      : may_merge && may_miss_shards_
          ? "it may be of a merged table that the account cannot see; give --state-dir"
          : "";
  tables.push_back({std::move(plan), why_surplus_stays});
}

/// For a table of the target that the job does not write now.
void survey::add_stranger(std::size_t sink, const target_probe::kept_table& table) {
  const auto& node = access_.graph.sinks[sink];
  const auto is_named = [&](const table_ref& each) { return is_like(each->name, table.name); };
  const auto would_capture = [&](const source_node& each) {
    return node.loops_back && node.loops_back(table.name, each.id);
  };
  if (!table.keeps_removed_rows && (std::ranges::none_of(access_.graph.sources, would_capture) ||
                                    std::ranges::any_of(captured_, [&](const auto& own) {
                                      return std::ranges::any_of(own, is_named);
                                    })))
    return;
  static const RE2 set_aside{R"(_kept_\d+$)"};
  const auto is_hidden = [&] {
    for (std::size_t i = 0; i < access_.sources.size(); ++i)
      if (watch_.has_state() ? hidden_.contains({i, table.name}) : note_if_hidden(i, table.name))
        return true;
    return false;
  };
  const auto name = to_string(table.name);
  if (RE2::PartialMatch(table.name.table, set_aside))
    notes.push_back(fmt::format("not compared: {}, which the job has set aside", name));
  else if (table.keeps_removed_rows)
    misfits.push_back({"surplus-table", name, "a DROP was not applied"});
  else if (is_hidden())
    return;
  else if (watch_.has_state())
    notes.push_back(fmt::format("not compared: {}, which the job does not write", name));
  else
    misfits.push_back({"surplus-table", name, "the source has no such table"});
}

} // namespace tailrace::verify
