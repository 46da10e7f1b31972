#include "connectors/mysql/statement_interpreter.hpp"

#include "connectors/charset.hpp"
#include "connectors/mysql/ddl/collation.hpp"
#include "connectors/mysql/ddl/table_effects.hpp"
#include "connectors/mysql/sql_text.hpp"

#include <spdlog/spdlog.h>

namespace tailrace::mysql {
namespace {

constexpr std::string_view database_prefix = "database/";
constexpr std::string_view utc = "+00:00";

std::string utc_text(std::uint64_t microseconds) {
  byte_buffer text;
  append_text(text, {.id = type_id::timestamp}, {.bits = microseconds});
  return fmt::to_string(text);
}

bool has_explicit_defaults(const query_event& query, const source_server& server) {
  constexpr std::uint32_t mariadb_flag = 1U << 24;
  if (server.is_mariadb && server.version >= 101000)
    return (query.flags & mariadb_flag) != 0;
  return query.explicit_defaults_for_timestamp.value_or(server.explicit_defaults_for_timestamp);
}

} // namespace

statement_interpreter::statement_interpreter(const source_server& server, lazy_connection& session,
                                             const state_map& restored, state_delta& changes)
    : server_(server), session_(session), changes_(changes) {
  for (const auto& [key, collation] : restored)
    if (key.starts_with(database_prefix))
      databases_[key.substr(database_prefix.size())] = collation;
}

void statement_interpreter::learn_databases() {
  for (const auto& row :
       session_.query("SELECT schema_name, default_collation_name FROM information_schema.schemata",
                      "list the databases"))
    set_database_collation(row[0], row[1]);
}

void statement_interpreter::set_database_collation(const std::string& database,
                                                   const std::string& collation) {
  changes_[fmt::format("{}{}", database_prefix, database)] = databases_[database] = collation;
}

std::string statement_interpreter::database_collation(const std::string& database) {
  if (!databases_.contains(database))
    for (const auto& row : session_.query("SELECT default_collation_name FROM "
                                          "information_schema.schemata WHERE schema_name = " +
                                              text_literal(database),
                                          "look up a database"))
      set_database_collation(database, row[0]);
  const auto found = databases_.find(database);
  return found != databases_.end() ? found->second : "";
}

const std::string& statement_interpreter::collation_name(std::uint16_t id) {
  if (collations_.empty())
    for (auto& row : session_.query("SELECT id, collation_name FROM information_schema.collations "
                                    "WHERE id IS NOT NULL",
                                    "list the collations"))
      collations_[static_cast<std::uint16_t>(std::stoul(row[0]))] = std::move(row[1]);
  return collations_[id];
}

std::optional<std::int32_t>
statement_interpreter::shift(std::string_view time, std::string_view from, std::string_view to) {
  if (from == to)
    return 0;
  const auto seconds =
      session_.query(fmt::format("SELECT TIMESTAMPDIFF(SECOND, {0}, CONVERT_TZ({0}, {1}, {2}))",
                                 text_literal(time), text_literal(from), text_literal(to)),
                     "look up a time zone")[0][0];
  return seconds.empty() ? std::nullopt : std::optional{std::stoi(seconds)};
}

logged_statement statement_interpreter::interpret(const query_event& query) {
  logged_statement statement{
      .text = std::string{query.text},
      .context = {.database = std::string{query.database},
                  .sql_mode = query.sql_mode,
                  .server_version = server_.version,
                  .mariadb = server_.is_mariadb,
                  .lower_case_table_names = server_.lower_case_names,
                  .explicit_defaults_for_timestamp = has_explicit_defaults(query, server_)},
      .time = query.time,
      // The log names the zone only if the statement used it.
      .time_zone = std::string{query.time_zone.empty() ? utc : query.time_zone}};
  if (std::ranges::any_of(query.text, [](char c) { return (c & 0x80) != 0; })) {
    const auto& collation = collation_name(query.client_collation);
    try {
      byte_buffer converted;
      append_utf8(converted, ddl::charset_of(collation), query.text);
      statement.text = fmt::to_string(converted);
      statement.context.is_transcoded = statement.text != query.text;
    } catch (const failure&) {
      spdlog::debug("a logged statement holds bytes that are not text in {}", collation);
    }
  }
  auto& context = statement.context;
  statement.summary = summarize(statement.text, context);
  const auto kind = statement.summary.kind;
  if (kind != statement_kind::table_ddl && kind != statement_kind::other)
    return statement;

  if (kind == statement_kind::table_ddl && query.client_collation != 0)
    context.is_utf8mb4 = collation_name(query.client_collation).starts_with("utf8mb4");
  if (query.utf8mb4_collation != 0)
    context.default_collation_for_utf8mb4 = collation_name(query.utf8mb4_collation);
  context.database_collation = [this](const std::string& name) { return database_collation(name); };
  context.utc_offset = [this, zone = statement.time_zone](const std::string& local_time) {
    const auto seconds = shift(local_time, zone, utc);
    return seconds ? std::optional{-*seconds} : std::nullopt;
  };
  if (kind == statement_kind::other)
    statement.new_default =
        database_default_of(statement.text, context, collation_name(query.server_collation));
  return statement;
}

void statement_interpreter::apply(const logged_statement& statement) {
  if (statement.summary.kind == statement_kind::drop_database) {
    databases_.erase(statement.summary.name);
    changes_[fmt::format("{}{}", database_prefix, statement.summary.name)] = std::nullopt;
  }
  if (const auto& given = statement.new_default;
      given && !(given->only_if_new && databases_.contains(given->database)))
    set_database_collation(given->database, given->collation);
}

session_settings statement_interpreter::settings_of(const logged_statement& statement) {
  const auto minutes = shift(utc_text(statement.time), utc, statement.time_zone).value_or(0) / 60;
  return {clause_sql_mode(statement.context.sql_mode),
          fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                      std::abs(minutes) % 60),
          statement.time, statement.context.explicit_defaults_for_timestamp};
}

bool statement_interpreter::has_varying_offset(const logged_statement& statement) {
  const auto& zone = statement.time_zone;
  if (zone.starts_with('+') || zone.starts_with('-'))
    return false;
  const auto now = shift(utc_text(statement.time), utc, zone);
  for (int year = 1971; year < 2038; year += 3)
    for (const auto* day : {"01-15", "07-15"})
      if (!now || shift(fmt::format("{}-{} 00:00:00", year, day), utc, zone) != now)
        return true;
  return false;
}

} // namespace tailrace::mysql
