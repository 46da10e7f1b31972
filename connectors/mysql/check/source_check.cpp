#include "connectors/mysql/check/checks.hpp"
#include "connectors/mysql/check/grant_needs.hpp"
#include "connectors/mysql/member_labels.hpp"
#include "connectors/mysql/named_table.hpp"
#include "connectors/mysql/show_create.hpp"
#include "connectors/mysql/source_options.hpp"
#include "connectors/mysql/sql_text.hpp"
#include "connectors/mysql/table_selection.hpp"
#include "connectors/mysql/table_survey.hpp"
#include "connectors/polardbx/server.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tailrace::mysql {
namespace {

using namespace std::chrono_literals;

/// A shorter stop of the job should not call for a new copy.
constexpr std::chrono::seconds least_retention = 24h;

class source_checker {
public:
  source_checker(const source_config& config, const source_check& job, findings& found)
      : config_(config), job_(job), found_(found), session_(config.server, job.stop),
        grants_(account_grants::of(session_)) {}

  std::vector<table_ref> run() {
    if (!probe())
      return {};
    if (!server_.is_polardbx && config_.startup != startup_mode::snapshot)
      check_log();
    if (job_.depth == check_depth::servers)
      return {};
    job_.note_instance(instance_of(session_));
    settle_spellings(config_.demands.scans, session_);
    const auto tables = read_tables(matching_tables());
    check_keys(tables);
    return tables;
  }

private:
  /// Tells whether there is a point in going on.
  bool probe() {
    const auto errors = found_.errors().size();
    // PolarDB-X has privileges of its own, under the same names.
    const auto missing =
        polardbx::is_server(session_) ? std::vector<std::string>{} : missing_grants();
    if (!missing.empty())
      found_.error(failure{fault::permanent,
                           "{}: {} lacks grants that it needs to follow the binlog",
                           session_.address(), grants_.account()}
                       .cause("it is denied {}", fmt::join(missing, ", "))
                       .remedy("{}", grants_.remedy({{"*.*", missing}})));
    try {
      server_ = source_server::probe(session_, [&](const failure& each) { found_.error(each); });
    } catch (const server_error& error) {
      if (missing.empty() || !is_denial(error))
        throw;
    }
    has_log_ = found_.errors().size() == errors;
    return std::ranges::count(missing, "SELECT") == 0;
  }

  [[nodiscard]] std::vector<std::string> missing_grants() const {
    std::vector<std::string> missing;
    if (!grants_.has_globally("REPLICATION SLAVE"))
      missing.emplace_back("REPLICATION SLAVE");
    if (std::ranges::none_of(std::array{"REPLICATION CLIENT", "BINLOG MONITOR", "SUPER"},
                             [&](const char* each) { return grants_.has_globally(each); }))
      missing.emplace_back("REPLICATION CLIENT");
    // By itself that is not sure to stop a job.
    if (!missing.empty() && !grants_.has_anywhere("SELECT"))
      missing.insert(missing.begin(), "SELECT");
    return missing;
  }

  /// What stops a job only once it meets such a change is no reason to refuse its start.
  void check_log() {
    std::map<std::string, std::string> setting;
    for (auto& row : session_.query("SHOW GLOBAL VARIABLES WHERE Variable_name IN "
                                    "('binlog_row_image', 'binlog_row_value_options')",
                                    "read the server's settings"))
      setting[row[0]] = std::move(row[1]);
    for (const auto& [name, whole] :
         {std::pair{"binlog_row_image", "FULL"}, std::pair{"binlog_row_value_options", ""}}) {
      if (!setting.contains(name) || setting[name].starts_with("FULL") || setting[name] == whole)
        continue;
      const auto problem =
          failure{fault::permanent, "the binlog of {} may have only part of a changed row",
                  session_.address()}
              .cause("{} is {}, {}", name, setting[name],
                     job_.needs_full_rows ? "and the sink shows whole rows"
                                          : "so each such row is read again from its table")
              .remedy("{} then reconnect the clients that write",
                      server_.setting(name, fmt::format("'{}'", whole)));
      if (job_.needs_full_rows && job_.depth == check_depth::tables)
        found_.error(problem);
      else if (job_.needs_full_rows || job_.depth == check_depth::tables)
        found_.warning(problem);
    }
    if (job_.depth == check_depth::tables && !config_.log.archive)
      check_retention();
  }

  void check_retention() {
    const auto kept = server_.log_retention;
    if (kept == 0s || kept >= least_retention)
      return;
    found_.warning(
        failure{fault::permanent, "{} keeps its binlog for only {} seconds", session_.address(),
                kept.count()}
            .cause("a job that stops or lags for longer must copy all its tables again")
            .remedy("{}", server_.version < 80000
                              ? server_.setting("expire_logs_days", "7")
                              : server_.setting("binlog_expire_logs_seconds", "604800")));
  }

  std::vector<table_name> matching_tables() {
    std::vector<table_name> matching;
    std::set<std::string> databases;
    for (const auto& [name, type] : stored_tables(session_)) {
      if (!is_system_database(name.database))
        databases.insert(name.database);
      if (config_.captures(name) && found_.attempt([&] { require_capturable(name, type); }))
        matching.push_back(name);
    }
    const auto report = [&](const scan_demand* scan) {
      const auto problem = no_table_matches(session_, scan);
      found_.error(!grants_.has_anywhere("SELECT")
                       ? problem.cause("{} is denied SELECT", grants_.account())
                             .remedy("{}", grants_.remedy({{"*.*", {"SELECT"}}}))
                       : problem
                             .cause("the account sees {}",
                                    databases.empty() ? "no table"
                                                      : "tables in " + some_of({databases.begin(),
                                                                                databases.end()}))
                             .remedy("{}", remedy_for_no_match(scan)));
    };
    if (matching.empty() && config_.demands.scans.empty())
      report(nullptr);
    else
      for (const auto& each : unmatched_items(session_, config_.table_list))
        found_.warning(each);
    for (const auto& scan : config_.demands.scans)
      if (std::ranges::none_of(matching, scan.selects))
        report(&scan);
    return matching;
  }

  std::vector<table_ref> read_tables(const std::vector<table_name>& names) {
    grant_needs needs;
    std::set<std::string> databases;
    for (const auto& name : names) {
      needs.add({"SELECT"}, name);
      if (has_log_ && databases.insert(name.database).second)
        found_.attempt([&] { server_.require_logged(session_, name.database); });
    }
    const auto unmet = needs.unmet(session_, grants_, "read the job's tables");
    if (unmet)
      found_.error(*unmet);
    const table_selection selection{config_, server_, true};
    std::vector<table_ref> tables;
    for (const auto& name : names) {
      if (unmet && !grants_.has("SELECT", name))
        continue;
      found_.attempt([&] {
        auto table = show_create(session_, name);
        if (!table)
          return;
        table->id = tables.size() + 1;
        selection.check(*table, false);
        if (selection.derives_cascades())
          check_parents(*table);
        tables.push_back(std::make_shared<table_schema>(with_true_labels(session_, *table)));
      });
    }
    return tables;
  }

  void check_parents(const table_schema& table) {
    for (const auto& key : table.foreign_keys) {
      if (!key.cascades() || config_.captures(key.parent))
        continue;
      grant_needs needs;
      needs.add({"SELECT"}, key.parent);
      if (const auto unmet =
              needs.unmet(session_, grants_, "follow a table whose changes cascade into the job's"))
        found_.error(*unmet);
    }
  }

  void check_keys(const std::vector<table_ref>& tables) {
    std::vector<std::string> names;
    std::string first;
    for (const auto& table : tables) {
      if (!table->key.empty())
        continue;
      names.push_back(to_string(table->name));
      first = first.empty() ? backticked(table->name) : first;
    }
    if (!names.empty())
      found_.warning(
          failure{fault::permanent, "on {}, there is no primary key in {}", session_.address(),
                  some_of(names)}
              .cause("such a table is copied by one reader, from the start again after a fault, "
                     "and a target finds its rows only by all their values")
              .remedy("nothing is lost as it is; for speed, ALTER TABLE {} ADD PRIMARY KEY (...);",
                      first));
  }

  const source_config& config_;
  const source_check& job_;
  findings& found_;
  connection session_;
  account_grants grants_;
  source_server server_;
  /// It is there, and the account may ask about it.
  bool has_log_ = false;
};

} // namespace

std::vector<table_ref> check_source(const source_config& config, const source_check& job,
                                    findings& found) {
  return source_checker{config, job, found}.run();
}

} // namespace tailrace::mysql
