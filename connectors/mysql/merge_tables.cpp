#include "connectors/mysql/merge_tables.hpp"

#include "connectors/mysql/ddl/outline.hpp"
#include "connectors/mysql/ddl/spelling.hpp"
#include "connectors/mysql/sql_text.hpp"

#include <spdlog/spdlog.h>

namespace tailrace::mysql {
namespace {

constexpr std::string_view key_prefix = "merge/";

/// Reads "(a, b.c)".
std::vector<table_name> read_tables(ddl::cursor& in, std::string_view home) {
  std::vector<table_name> tables;
  for (in.expect("("); !in.accept(")"); in.accept(","))
    tables.push_back(in.table(home));
  return tables;
}

/// The tables that the rest of a CREATE or ALTER puts behind its table; unset if it does not say.
std::optional<std::vector<table_name>> read_union(ddl::cursor in, std::string_view home = {}) {
  std::optional<std::vector<table_name>> parts;
  while (!in.at_end()) {
    if (!in.accept_any({"UNION =", "UNION"}).empty() && in.at("(")) {
      parts = read_tables(in, home);
    } else if (!in.accept_any({"ENGINE =", "ENGINE"}).empty()) {
      const auto engine = ddl::lower_case(in.current().value());
      if (engine == "innodb" || engine == "myisam" || engine == "aria" || engine == "memory")
        return std::vector<table_name>{};
    } else if (!in.at_end()) {
      in.take();
    }
  }
  return parts;
}

} // namespace

merge_tables::merge_tables(lazy_connection& session, const state_map& restored,
                           state_delta& changes)
    : session_(session), changes_(changes) {
  const statement_context plain;
  for (const auto& [key, stored] : restored) {
    if (!key.starts_with(key_prefix))
      continue;
    ddl::cursor name{std::string_view{key}.substr(key_prefix.size()), plain};
    ddl::cursor list{stored, plain};
    tables_[name.table()] = read_tables(list, {});
  }
}

void merge_tables::watch(const table_schema& table) {
  if (has_asked_ || table.definition.find(") ENGINE=MyISAM") == std::string::npos)
    return;
  const statement_context plain;
  for (auto& row : session_.query("SELECT table_schema, table_name FROM information_schema.tables "
                                  "WHERE UPPER(engine) = 'MRG_MYISAM'",
                                  "list the MERGE tables")) {
    const table_name name{std::move(row[0]), std::move(row[1])};
    if (tables_.contains(name))
      continue;
    try {
      const auto shown = session_.query("SHOW CREATE TABLE " + backticked(name),
                                        "read the definition of " + to_string(name));
      put(name, read_union({shown.at(0).at(1), plain}, name.database).value_or(parts{}));
    } catch (const server_error& error) {
      if (error.kind() != fault::permanent)
        throw;
      spdlog::warn("writes through {} would go unnoticed: {}", to_string(name), error.what());
    }
  }
  has_asked_ = true;
}

std::span<const table_name> merge_tables::follow(const logged_statement& statement) {
  if (statement.summary.kind == statement_kind::drop_database)
    for (const auto& [name, behind] : std::map{tables_})
      if (name.database == statement.summary.name)
        put(name, {});
  if (statement.summary.kind != statement_kind::table_ddl)
    return {};
  ddl::cursor in{statement.text, statement.context};
  ddl::skip_statement_settings(in);
  const auto outline = ddl::read_outline(in).value_or(ddl::outline{});
  const auto& names = outline.tables;
  try {
    switch (outline.verb) {
    case ddl::ddl_verb::create:
      if (outline.if_not_exists && tables_.contains(names.at(0)))
        break;
      if (in.accept_any({"LIKE", "( LIKE"}).empty()) {
        put(names.at(0), read_union(in).value_or(parts{}));
      } else {
        const auto behind = parts_of(in.table());
        put(names.at(0), {behind.begin(), behind.end()});
      }
      break;
    case ddl::ddl_verb::alter:
      if (auto behind = read_union(in))
        put(names.at(0), std::move(*behind));
      if (outline.new_name)
        rename(names.at(0), *outline.new_name);
      break;
    case ddl::ddl_verb::rename:
      for (std::size_t i = 0; i + 1 < names.size(); i += 2)
        rename(names[i], names[i + 1]);
      break;
    case ddl::ddl_verb::drop:
      for (const auto& name : names)
        put(name, {});
      break;
    case ddl::ddl_verb::truncate:
      return parts_of(names.at(0));
    default:
      break;
    }
  } catch (const failure& unknown) {
    // Such as the UNION of a CREATE TABLE ... SELECT.
    spdlog::debug("a statement defines no MERGE table: {}", unknown.what());
  }
  return {};
}

std::span<const table_name> merge_tables::parts_of(const table_name& name) const {
  const auto found = tables_.find(name);
  return found == tables_.end() ? std::span<const table_name>{} : found->second;
}

void merge_tables::put(const table_name& name, parts behind) {
  const auto key = fmt::format("{}{}", key_prefix, backticked(name));
  if (behind.empty()) {
    if (tables_.erase(name) > 0)
      changes_[key] = std::nullopt;
    return;
  }
  std::string list;
  for (const auto& part : behind)
    list += (list.empty() ? "(" : ", ") + backticked(part);
  changes_[key] = list + ")";
  tables_[name] = std::move(behind);
}

void merge_tables::rename(const table_name& from, const table_name& to) {
  const auto known = parts_of(from);
  parts behind{known.begin(), known.end()};
  put(from, {});
  put(to, std::move(behind));
}

} // namespace tailrace::mysql
