#include "ddl_oracle.hpp"

#include "connectors/mysql/ddl/table_definition.hpp"
#include "support/mysql_server.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <set>
#include <sstream>

namespace tailrace::testing {
namespace {

using mysql::effect_kind;

constexpr auto plain_session = "SET sql_mode = '', time_zone = '+00:00', foreign_key_checks = 0, "
                               "explicit_defaults_for_timestamp = 1";
constexpr auto drop_databases = "SET foreign_key_checks = 0; DROP DATABASE IF EXISTS ddl; DROP "
                                "DATABASE IF EXISTS ddl_other; DROP DATABASE IF EXISTS ddl_copy";

std::string quoted(const table_name& name) {
  return quote_name(name.database) + '.' + quote_name(name.table);
}

table_schema schema_on(mysql_client& server, const table_name& name, const table_name& as) {
  const auto text = *server.rows("SHOW CREATE TABLE " + quoted(name)).at(0).at(1);
  CAPTURE(text);
  return mysql::parse_create_table(as, text);
}

void replace_all(std::string& text, std::string_view part, std::string_view instead) {
  for (auto at = text.find(part); at != std::string::npos;
       at = text.find(part, at + instead.size()))
    text.replace(at, part.size(), instead);
}

/// Without what no catalogue shows, or what it shows differently for equal tables.
std::string comparable(std::string definition) {
  replace_all(definition, "/* implicit */ KEY", "INDEX");
  for (const auto* mark : {" /* computed */", " /* uuid */", " /* inet4 */", " /* inet6 */"})
    replace_all(definition, mark, "");
  return definition;
}

/// All that decoding and writing use. The server respells expressions, so those are left out.
std::string describe(const table_schema& table) {
  std::string text = to_string(table.name) + " '" + table.comment + "'\n";
  for (const auto& [name, type, nullable, generated, default_text, comment, declared, zone] :
       table.columns) {
    const auto shown = default_text.value_or("none");
    text +=
        fmt::format("{} {}:{}({},{}) {} {}/{} [{}] null={} generated={} default={} '{}'\n", name,
                    static_cast<int>(type.id), type.name, type.length, type.scale, type.is_unsigned,
                    type.charset, type.collation, fmt::join(type.members, "|"), nullable, generated,
                    shown.starts_with('(') ? "(...)" : shown, comment);
  }
  auto keys = table.unique_keys;
  keys.insert(keys.begin(), {"key " + table.key_index, table.key});
  for (const auto& key : keys) {
    text += key.name;
    for (const auto& part : key.parts)
      text += fmt::format(" {}/{}/{}", part.column, part.prefix, part.descending);
    text += '\n';
  }
  for (const auto& key : table.foreign_keys)
    text += fmt::format("{} {} -> {} {} {} {}\n", key.name, fmt::join(key.columns, ","),
                        to_string(key.parent), fmt::join(key.parent_columns, ","),
                        static_cast<int>(key.on_delete), static_cast<int>(key.on_update));
  return text;
}

/// Compares line by line, so that a failure shows just the line that differs.
void require_equal(const std::string& ours, const std::string& real) {
  std::istringstream left{ours};
  std::istringstream right{real};
  while (left || right) {
    std::string our_line;
    std::string real_line;
    std::getline(left, our_line);
    std::getline(right, real_line);
    REQUIRE(our_line == real_line);
  }
}

/// MySQL lets a descending index carry a foreign key, but no CREATE TABLE says so: that adds an
/// ascending one, named after the key.
void drop_added_ascending_indexes(mysql_client& server, const table_name& copy,
                                  const table_schema& real) {
  if (real.definition.find("` DESC") == std::string::npos)
    return;
  const auto made = schema_on(server, copy, real.name).definition;
  for (const auto& key : real.foreign_keys) {
    const auto index = "INDEX " + quote_name(key.name);
    if (made.find(index) != std::string::npos && real.definition.find(index) == std::string::npos)
      server.execute(fmt::format("ALTER TABLE {} DROP {}", quoted(copy), index));
  }
}

} // namespace

ddl_oracle::ddl_oracle()
    : source_(shared_source().connect()), observer_(shared_source().connect()),
      twin_(shared_target().connect()) {
  for (auto* server : {&observer_, &twin_}) {
    server->execute(drop_databases);
    server->execute(plain_session);
    server->execute(
        fmt::format("CREATE DATABASE ddl {0}; CREATE DATABASE ddl_other {0}; "
                    "CREATE DATABASE ddl_copy {0}",
                    server == &twin_ ? "CHARSET latin2" : "COLLATE utf8mb4_unicode_ci"));
  }
  const auto version = source_.text("SELECT VERSION()");
  const auto part = [&](int n) {
    return static_cast<std::uint32_t>(source_.number(fmt::format(
        "SELECT FLOOR(SUBSTRING_INDEX(SUBSTRING_INDEX(VERSION(), '.', {}), '.', -1) + 0)", n)));
  };
  context_ = {.database = "ddl",
              .server_version = part(1) * 10000 + part(2) * 100 + part(3),
              .mariadb = version.find("MariaDB") != std::string::npos,
              .database_collation = [](const std::string&) { return "utf8mb4_unicode_ci"; },
              .utc_offset = [](const std::string&) { return 3 * 3600; }};
  source_.execute("USE ddl");
  set("time_zone = '+03:00', sql_mode = 'STRICT_ALL_TABLES'");
  const auto status =
      observer_.rows(context_.mysql_since(80200) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
  log_file_ = *status.at(0).at(0);
  log_offset_ = *status.at(0).at(1);
}

ddl_oracle::~ddl_oracle() {
  observer_.execute(drop_databases);
  twin_.execute(drop_databases);
}

void ddl_oracle::set(const std::string& assignments) {
  source_.execute("SET " + assignments);
  context_.sql_mode = 0;
  const auto modes = source_.text("SELECT @@sql_mode");
  for (const auto& [name, bit] : {std::pair{"REAL_AS_FLOAT", 0},
                                  {"ANSI_QUOTES", 2},
                                  {"NO_BACKSLASH_ESCAPES", 20},
                                  {"STRICT_ALL_TABLES", 22}})
    if (modes.find(name) != std::string::npos)
      context_.sql_mode |= 1U << bit;
  context_.explicit_defaults_for_timestamp =
      source_.number("SELECT @@explicit_defaults_for_timestamp") != 0;
}

void ddl_oracle::require(const std::string& statement) {
  if (const auto complaint = attempt(statement))
    FAIL(*complaint);
}

std::optional<std::string> ddl_oracle::attempt(const std::string& statement) {
  CAPTURE(statement);
  try {
    source_.execute(statement);
  } catch (const sql_error& error) {
    // A refused RENAME INDEX still marks the index as declared in the server's cached table.
    if (statement.find("RENAME INDEX") != std::string::npos)
      source_.execute("FLUSH LOCAL TABLES");
    return error.what();
  }
  auto before = known_;
  for (const auto& event :
       observer_.rows(fmt::format("SHOW BINLOG EVENTS IN '{}' FROM {}", log_file_, log_offset_))) {
    log_offset_ = *event.at(4);
    const auto text = event.at(5).value_or("");
    if (event.at(2) == "Query")
      follow(text.starts_with("use `") ? text.substr(text.find(';') + 1) : text);
  }
  std::set<std::string> names;
  for (const auto& [name, table] : known_) {
    names.insert(to_string(name));
    if (before[name] != table)
      check(*table, before[name]);
  }
  const auto real = observer_.column(
      "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables "
      "WHERE table_schema IN ('ddl', 'ddl_other') AND table_type = 'BASE TABLE'");
  REQUIRE(names == std::set(real.begin(), real.end()));
  return std::nullopt;
}

void ddl_oracle::follow(const std::string& logged) {
  CAPTURE(logged);
  const auto any = [](const table_name&) { return true; };
  for (const auto& effect : mysql::effects_of(logged, context_, known_, any)) {
    const auto was = effect.before ? effect.before->definition : "";
    CAPTURE(was, effect.clauses);
    REQUIRE(effect.kind != effect_kind::appeared);
    REQUIRE((!effect.before || known_.at(effect.before->name) == effect.before));
    mysql::record(known_, effect);
    apply_to_twin(effect);
  }
}

void ddl_oracle::apply_to_twin(const mysql::table_effect& effect) {
  const auto name = quoted(effect.name);
  if (effect.kind == effect_kind::created) {
    twin_.execute("CREATE TABLE " + name + effect.after->definition);
  } else if (effect.kind == effect_kind::renamed) {
    twin_.execute("RENAME TABLE " + quoted(effect.before->name) + " TO " + name);
  } else if (effect.kind == effect_kind::dropped) {
    twin_.execute("DROP TABLE " + name);
  } else if (effect.kind == effect_kind::altered) {
    twin_.execute(fmt::format(
        "SET time_zone = '+03:00', sql_mode = {}, explicit_defaults_for_timestamp = {}; "
        "ALTER TABLE {} {}; {}",
        mysql::clause_sql_mode(context_.sql_mode), context_.explicit_defaults_for_timestamp, name,
        effect.clauses, plain_session));
  }
}

void ddl_oracle::check(const table_schema& tracked, const table_ref& before) {
  const auto& name = tracked.name;
  const auto was = before ? before->definition : "";
  CAPTURE(was, tracked.definition);
  REQUIRE(mysql::parse_create_table(name, "CREATE TABLE t " + tracked.definition) == tracked);
  const auto real = schema_on(observer_, name, name);
  require_equal(describe(tracked), describe(real));
  {
    INFO("the twin, which got the clauses");
    require_equal(comparable(schema_on(twin_, name, name).definition), comparable(real.definition));
  }
  const table_name copy{"ddl_copy", name.table};
  for (const auto* definition : {&tracked.definition, &real.definition}) {
    INFO((definition == &real.definition ? "a copy of the real table" : "a copy as tracked"));
    twin_.execute("CREATE TABLE " + quoted(copy) + *definition);
    drop_added_ascending_indexes(twin_, copy, real);
    require_equal(comparable(schema_on(twin_, copy, name).definition), comparable(real.definition));
    twin_.execute("DROP TABLE " + quoted(copy));
  }
}

} // namespace tailrace::testing
