#pragma once

#include "connectors/mysql/ddl/table_effects.hpp"
#include "connectors/mysql/source_server.hpp"

namespace tailrace::mysql {

/// The captured tables that were not known, as the server had them between two looks at the end
/// of its log. The server shows only today's definitions; they are those at `until` too, unless
/// DDL after `from` names the table.
struct table_survey {
  table_survey(connection& session, const source_server& server, const table_filter& captures,
               const known_tables& known);

  log_offset from;
  log_offset until;
  std::map<table_name, table_schema> found;
  /// Some table may be missing from `found`, so another survey must follow.
  bool is_incomplete = false;
};

/// All but the views that the account can see, each with its type.
std::map<table_name, std::string> stored_tables(connection& session);

/// Throws a permanent `failure` unless a table of that type can be captured.
void require_capturable(const table_name& name, const std::string& type);

/// A warning for each of several items of `table_list` that matches no table which the account
/// sees.
std::vector<failure> unmatched_items(connection& session, std::string_view table_list);

/// For `scan`, or if that is null for the whole job.
failure no_table_matches(const connection& session, const scan_demand* scan);
std::string_view remedy_for_no_match(const scan_demand* scan);

} // namespace tailrace::mysql
