#include "connectors/mysql/table_survey.hpp"

#include "connectors/mysql/member_labels.hpp"
#include "connectors/mysql/show_create.hpp"
#include "connectors/table_pattern.hpp"

#include <algorithm>
#include <set>

namespace tailrace::mysql {

std::map<table_name, std::string> stored_tables(connection& session) {
  std::map<table_name, std::string> tables;
  for (auto& row :
       session.query("SELECT table_schema, table_name, table_type FROM information_schema.tables "
                     "WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'SEQUENCE')",
                     "list the tables"))
    tables.emplace(table_name{std::move(row[0]), std::move(row[1])}, std::move(row[2]));
  return tables;
}

void require_capturable(const table_name& name, const std::string& type) {
  if (type != "BASE TABLE")
    throw failure{fault::permanent, "cannot capture {}", to_string(name)}
        .cause("MariaDB's tables of the type {} are not supported", type)
        .remedy("leave it out with tables.exclude");
}

failure no_table_matches(const connection& session, const scan_demand* scan) {
  const auto* unlabelled = scan == nullptr ? "the job" : "one of the job's tables";
  return {fault::permanent, "no table on {} matches {}", session.address(),
          scan == nullptr || scan->label.empty() ? unlabelled : scan->label};
}

std::string_view remedy_for_no_match(const scan_demand* scan) {
  return scan == nullptr
             ? "check tables and tables.exclude, and that the account has SELECT on them"
             : "check database-name and table-name, and that the account has SELECT on it";
}

std::vector<failure> unmatched_items(connection& session, std::string_view table_list) {
  if (table_list.find(',') == std::string_view::npos)
    return {};
  const auto tables = stored_tables(session);
  std::vector<failure> warnings;
  for (const auto item : split_outside_brackets(table_list, ',')) {
    const table_pattern pattern{item};
    if (!pattern.empty() &&
        std::ranges::none_of(tables, [&](const auto& each) { return pattern.matches(each.first); }))
      warnings.push_back(
          failure{fault::permanent, "no table on {} matches '{}'", session.address(), item}.remedy(
              "unless it is yet to be created, check the spelling, and that the account has SELECT "
              "on it"));
  }
  return warnings;
}

table_survey::table_survey(connection& session, const source_server& server,
                           const table_filter& captures, const known_tables& known)
    : from(server.reported_end(session).ordered()) {
  std::set<std::string> databases;
  for (const auto& [name, type] : stored_tables(session)) {
    if (!captures(name))
      continue;
    require_capturable(name, type);
    if (databases.insert(name.database).second)
      server.require_logged(session, name.database);
    if (known.contains(name))
      continue;
    if (auto table = show_create(session, name))
      found[name] = with_true_labels(session, std::move(*table));
  }
  until = server.log_end(session).ordered();
}

} // namespace tailrace::mysql
