#include "connectors/mysql/table_catalog.hpp"

#include "connectors/mysql/ddl_follower.hpp"
#include "connectors/resnapshot_miss.hpp"

#include <spdlog/spdlog.h>

namespace tailrace::mysql {
namespace {

using action = table_change::action;

bool touches(const logged_statement& statement, const table_name& name) {
  const auto& summary = statement.summary;
  if (summary.kind == statement_kind::drop_database)
    return name.database == summary.name;
  if (summary.kind == statement_kind::row_change && summary.tables.empty())
    return name.database == statement.context.database;
  return std::ranges::count(summary.tables, name) > 0;
}

} // namespace

table_catalog::table_catalog(const source_config& config, const source_server& server,
                             lazy_connection& session, const stream_request& request)
    : config_(config), server_(server), session_(session),
      selection_(config, server, request.restored.empty()),
      known_(
          request.restored, changes_,
          [this](const table_name& name) { return selection_.shows(name); },
          selection_.derives_cascades(), request.first_table_id),
      interpreter_(server, session, request.restored, changes_),
      merges_(session, request.restored, changes_) {
  for (const auto* restored : {&known_.live(), &known_.suspended()}) {
    for (const auto& [name, table] : *restored) {
      if (!table->is_hidden)
        selection_.enrol(name);
      else if (config.at_restart == new_tables::left_out)
        selection_.admit(name);
    }
  }
  while (note_parents(known_.live()) || note_parents(known_.suspended())) {
  }
  const bool resnapshots_all =
      request.resnapshot && std::ranges::all_of(known_.live(), [&](const auto& each) {
        return !selection_.shows(each.first) || request.resnapshot(each.first);
      });
  bool resnapshots = false;
  for (const auto& restored : {known_.live(), known_.suspended()}) {
    for (const auto& [name, table] : restored) {
      if (!selection_.reads(name) || table->is_hidden == selection_.shows(name)) {
        if (!table->is_hidden)
          spdlog::info("{} no longer matches the job and is left as it is", to_string(name));
        known_.forget(*table);
      } else if (resnapshots_all || (request.resnapshot && request.resnapshot(name))) {
        known_.suspend(table);
        resnapshots = true;
      } else {
        check(*table, false);
        continue;
      }
      has_shrunk_ = true;
    }
  }
  if (request.resnapshot && !resnapshots && !request.restored.empty())
    throw resnapshot_miss{};
}

std::vector<table_ref> table_catalog::tables() const {
  std::vector<table_ref> result;
  result.reserve(known_.live().size());
  for (const auto& [name, table] : known_.live())
    result.push_back(table);
  return result;
}

std::size_t table_catalog::survey() {
  for (;;) {
    const auto& made = survey_.emplace(session_.use([this](connection& session) {
      return table_survey{session, server_, selection_.as_filter(), known_.live()};
    }));
    if (!note_parents(made.found))
      return made.found.size();
  }
}

void table_catalog::survey_again() {
  if (survey_)
    survey_->is_incomplete = true;
  else
    survey();
}

void table_catalog::check(const table_schema& table, bool is_new) {
  selection_.check(table, is_new);
  merges_.watch(table);
}

void table_catalog::refuse_write_through(const table_name& merged,
                                         std::span<const table_name> parts) const {
  std::vector<std::string> missed;
  for (const auto& part : parts)
    if (known_.live().contains(part))
      missed.push_back(to_string(part));
  if (!missed.empty())
    throw failure{fault::permanent, "cannot follow a change of {}", fmt::join(missed, " or ")}
        .cause("it was made through the MERGE table {}, and the binlog does not say to which of "
               "the tables behind that",
               to_string(merged))
        .remedy("make clients write to those tables directly, then run with --resnapshot for them");
}

schema_change table_catalog::apply(const logged_statement& statement, log_offset end) {
  const auto& summary = statement.summary;
  if (summary.kind == statement_kind::row_change) {
    for (const auto& [name, table] : known_.live())
      if (touches(statement, name))
        throw failure{fault::permanent,
                      "cannot follow a change of {} that ends at offset {} of binlog file {}",
                      to_string(name), end.offset, end.file}
            .cause("a client with binlog_format STATEMENT or MIXED logged it as a statement")
            .remedy("make every client use binlog_format = 'ROW', then run with --resnapshot for "
                    "that table");
    for (const auto& name : summary.tables)
      refuse_write_through(name, merges_.parts_of(name));
    return {};
  }
  if (const auto emptied = merges_.follow(statement); !emptied.empty())
    refuse_write_through(summary.tables.front(), emptied);
  if (survey_ && end > survey_->from) {
    expected_.reset();
    std::erase_if(survey_->found, [&](const auto& each) { return touches(statement, each.first); });
    survey_->is_incomplete =
        survey_->is_incomplete || std::ranges::any_of(summary.tables, selection_.as_filter());
  }
  auto [change, needs_survey] =
      summary.kind == statement_kind::other
          ? followed_ddl{}
          : follow_ddl(statement, known_, selection_, interpreter_, is_surveying());
  interpreter_.apply(statement);
  if (!change.tables.empty())
    change.session = interpreter_.settings_of(statement);
  for (const auto& each : change.tables) {
    if (!each.after)
      continue;
    check(*each.after, each.what == action::created);
    needs_survey |= selection_.note_parents(*each.after);
  }
  if (needs_survey)
    survey_again();
  return std::move(change);
}

void table_catalog::conclude_survey(schema_change& change, bool needs_copy) {
  if (!survey_)
    return;
  auto done = std::move(*survey_);
  survey_.reset();
  if (const auto name = std::exchange(expected_, std::nullopt);
      name && !done.is_incomplete && !done.found.contains(*name))
    give_up(*name);
  std::map<table_name, new_tables> rules;
  for (const auto& [name, table] : done.found)
    rules[name] = selection_.admit(name);
  // A table that was turned away may still be the parent of one that is read.
  while (note_parents(known_.live()) || note_parents(done.found)) {
  }
  for (auto& [name, table] : done.found) {
    if (known_.live().contains(name) || !selection_.reads(name))
      continue;
    const bool is_copied = needs_copy && rules[name] != new_tables::followed;
    const auto earlier = known_.suspended().find(name);
    const auto before = earlier != known_.suspended().end() ? earlier->second : nullptr;
    if (before)
      known_.forget(*before);
    change.tables.push_back({action::created, before, known_.add(std::move(table)), is_copied});
    change.tables.back().has_skipped_rows = !is_copied;
    check(*change.tables.back().after, true);
  }
  if (done.is_incomplete)
    survey();
  while (!survey_ && !known_.suspended().empty())
    known_.vacate(table_name{known_.suspended().begin()->first}, change);
  if (!survey_)
    selection_.end_opening();
}

void table_catalog::give_up(const table_name& name) {
  // RDS's own monitoring writes to this table, and hides it from every account.
  if (!(server_.is_rds || config_.log.has_hidden_keys) || name != table_name{"test", "heartbeat"})
    throw failure{fault::permanent, "cannot capture {}", to_string(name)}
        .cause("the binlog has its rows, but the account cannot see the table")
        .remedy("grant SELECT on it, or leave it out with tables.exclude");
  selection_.leave_out(name);
}

state_delta table_catalog::take_changes() {
  known_.save_sequences();
  return std::exchange(changes_, {});
}

bool table_catalog::captures(const table_name& name) const {
  return selection_.reads(name) ||
         std::ranges::any_of(merges_.parts_of(name), selection_.as_filter());
}

row_decoder::habits table_catalog::habits_for(const table_schema& table) const {
  return {{.is_bare = server_.version < 80000, .has_marks = config_.log.marks_json},
          config_.log.has_hidden_keys || server_.is_rds || server_.is_polardbx,
          config_.demands.columns_of(table)};
}

table_ref table_catalog::definition_of(const table_name& name) {
  if (const auto found = known_.live().find(name); found != known_.live().end())
    return found->second;
  refuse_write_through(name, merges_.parts_of(name));
  if (!survey_ && selection_.reads(name)) {
    expected_ = name;
    survey();
  }
  return nullptr;
}

logged_statement table_catalog::interpret(const query_event& query) {
  return interpreter_.interpret(query);
}

std::optional<log_offset> table_catalog::next_change() const {
  return survey_ ? std::optional{survey_->until} : std::nullopt;
}

} // namespace tailrace::mysql
