#include "connectors/mysql/sink/target_connection.hpp"

#include "connectors/mysql/sink/row_encoding.hpp"
#include "connectors/mysql/sink/stored_text.hpp"

#include <mysqld_error.h>

#include <algorithm>

namespace tailrace::mysql {
namespace {

constexpr std::string_view lax_mode = "NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES";
constexpr std::string_view strict_mode =
    "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES";

/// Fewer rows than this are not worth the extra round trip of LOAD DATA.
constexpr std::size_t min_load_rows = 16;
/// Servers are fastest at 100 to 250 or so. This divides the usual chunks, leaving nothing for
/// literals.
constexpr std::size_t max_prepared_rows = 256;
constexpr std::size_t max_parameters = 65'535;
constexpr std::size_t max_statements = 32;
/// Keeps a list of keys within the memory that the server allows for planning its ranges.
constexpr std::size_t max_listed_rows = 1000;

/// A row that waits to be read again may show a unique value that a later row has taken.
bool keeps_order(const target_table& table) {
  return !table.source->unique_keys.empty();
}

/// Warnings about the statement rather than its values.
bool is_harmless(unsigned long code) {
  constexpr std::array<unsigned long, 6> codes{
      ER_WARN_DEPRECATED_SYNTAX,  ER_WARN_DEPRECATED_SYNTAX_NO_REPLACEMENT,
      ER_BINLOG_UNSAFE_STATEMENT, ER_CAPACITY_EXCEEDED,
      ER_DEPRECATED_UTF8_ALIAS,   ER_WARN_DEPRECATED_COLLATION};
  return std::ranges::count(codes, code) > 0;
}

std::size_t bytes_of(std::span<const row_view> rows) {
  std::size_t bytes = 0;
  for (const auto row : rows)
    bytes += row.header().size;
  return bytes;
}

} // namespace

target_connection::target_connection(const sink_config& config, const std::stop_token& stop)
    : session_(config.server, stop),
      batch_rows_(config.buffer_rows == 0 ? config.batch_rows
                                          : std::min(config.batch_rows, config.buffer_rows)),
      is_plain_(config.rules.is_plain) {
  if (is_plain_) {
    // Times go as wall clocks, which is right whether or not the server heeds any zone that is set.
    session_.query(fmt::format("SET sql_mode = '{}', time_zone = DEFAULT", strict_mode),
                   "set up the session");
    return;
  }
  const auto settings =
      session_.query("SELECT @@local_infile, @@max_allowed_packet, @@max_error_count",
                     "read the server's settings");
  allows_load_ = settings[0][0] == "1";
  statement_bytes_ = std::min(std::stoul(settings[0][1]) / 4, 4UL << 20);
  listed_warnings_ = std::stoul(settings[0][2]);
  // Gap locks would make parallel writers deadlock.
  session_.query("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "set up the session");
  // Only an explicit commit keeps the last statement of a killed process from landing late.
  session_.query(fmt::format("SET autocommit = 0, foreign_key_checks = 0, sql_notes = 1, "
                             "completion_type = 0, sql_mode = '{}'"
                             "/*!80000 , explicit_defaults_for_timestamp = 1 */",
                             strict_mode),
                 "set up the session");
}

void target_connection::commit() {
  if (!is_plain_)
    session_.query("COMMIT", "commit");
}

void target_connection::remove(const target_table& table, std::span<const row_view> rows) {
  const auto& key = table.source->key;
  const auto& first = table.plan_of(key[0].column);
  const bool is_simple = key.size() == 1;
  run_listed(
      table, rows,
      fmt::format("DELETE FROM {} WHERE {}(", table.name, is_simple ? first.name + " IN " : ""),
      is_simple ? "," : " OR ", ")", [&](byte_buffer& sql, row_view row) {
        if (is_simple)
          append_stored(sql, table, first, row);
        else
          append_match(sql, table, key, row);
        return 0;
      });
}

void target_connection::upsert(const target_ref& table, std::vector<row_view> rows) {
  if (!table->checked_columns.empty())
    for (const auto row : rows)
      require_fit(*table, row);
  // A row of nothing but generated values is an empty pair of parentheses.
  if (is_plain_ || table->columns.empty()) {
    write_literals(*table, rows);
    return;
  }
  evict_rivals(*table, rows);
  const auto is_plain = [&](row_view row) { return !needs_literals(*table, row); };
  if (keeps_order(*table) && !std::ranges::all_of(rows, is_plain)) {
    write_singly(table, rows);
    return;
  }
  const auto awkward = std::ranges::stable_partition(rows, is_plain);
  write_literals(*table, awkward);
  std::span<const row_view> plain{rows.begin(), awkward.begin()};
  while (allows_load_ && table->can_load && plain.size() >= min_load_rows) {
    const auto part = plain.first(std::min(plain.size(), most_rows(*table)));
    load(*table, part);
    plain = plain.subspan(part.size());
  }
  write_prepared(table, plain);
}

/// ON DUPLICATE KEY UPDATE would change whichever row holds a unique value. Such a row has given
/// the value up on the source, so its own upsert is among these or still to come.
void target_connection::evict_rivals(const target_table& table, std::span<const row_view> rows) {
  for (const auto& key : table.shared_keys) {
    std::vector<row_view> holders;
    std::ranges::copy_if(rows, std::back_inserter(holders), [&](row_view row) {
      return std::ranges::none_of(key.parts,
                                  [&](key_part part) { return row.is_null(part.column); });
    });
    run_listed(table, holders, fmt::format("DELETE FROM {} WHERE ", table.name), " OR ", "",
               [&](byte_buffer& sql, row_view row) {
                 append_match(sql, table, key.parts, row);
                 append(sql, " AND NOT (");
                 append_match(sql, table, table.source->key, row);
                 append(sql, ")");
                 return 0;
               });
  }
}

std::size_t target_connection::most_rows(const target_table& table) const {
  // One for computing a value, and one for storing it.
  const auto warnings = 2 * table.generated.columns();
  return warnings == 0 ? SIZE_MAX : std::max<std::size_t>(listed_warnings_ / warnings, 1);
}

void target_connection::run_listed(
    const target_table& table, std::span<const row_view> rows, std::string_view head,
    std::string_view separator, std::string_view tail,
    const std::function<std::size_t(byte_buffer&, row_view)>& append_item) {
  // The server lists 64 warnings at least, and all must be seen to be told apart.
  constexpr std::size_t max_expected = 32;
  const auto max_rows =
      is_plain_ ? batch_rows_ : std::min({batch_rows_, max_listed_rows, most_rows(table)});
  byte_buffer sql;
  for (auto row = rows.begin(); row != rows.end(); sql.clear()) {
    std::size_t expected = 0;
    for (std::size_t count = 0; row != rows.end() && sql.size() < statement_bytes_ &&
                                count < max_rows && expected < max_expected;
         ++count) {
      append(sql, count == 0 ? head : separator);
      expected += append_item(sql, *row++);
    }
    append(sql, tail);
    run_in_mode(table, expected > 0, [&] {
      session_.query(view(sql), table.purpose);
      require_no_warnings(table, expected, true);
    });
  }
}

void target_connection::run_in_mode(const target_table& table, bool is_lax,
                                    const std::function<void()>& statement) {
  const auto set_mode = [&](std::string_view mode) {
    session_.query(fmt::format("SET sql_mode = '{}'", mode), table.purpose);
  };
  try {
    if (!is_lax)
      return statement();
  } catch (const server_error& error) {
    // Without transactions, a statement that fails has written some of its rows.
    const bool is_repeatable = table.has_transactions || !table.source->key.empty();
    if (!is_repeatable || !table.generated.may_explain(error.code(), error.what()))
      throw;
  }
  set_mode(lax_mode);
  try {
    statement();
  } catch (const server_error& error) {
    // The session goes on after a collision.
    if (is_collision(error.code()))
      set_mode(strict_mode);
    throw;
  }
  set_mode(strict_mode);
}

void target_connection::write_literals(const target_table& table, std::span<const row_view> rows) {
  run_listed(table, rows, table.upsert_head, ",", table.upsert_tail,
             [&table](byte_buffer& sql, row_view row) {
               append_tuple(sql, table, row);
               return count_invalid_members(table, row);
             });
}

/// Full groups share one prepared statement. The rest is too few to be worth preparing for.
void target_connection::write_prepared(const target_ref& table, std::span<const row_view> rows) {
  const auto group_rows = std::min(
      {batch_rows_, most_rows(*table), max_prepared_rows, max_parameters / table->columns.size()});
  while (!rows.empty()) {
    const auto group = rows.first(std::min(group_rows, rows.size()));
    rows = rows.subspan(group.size());
    if (group.size() == group_rows && bytes_of(group) < statement_bytes_)
      execute_prepared(table, group);
    else
      write_singly(table, group);
  }
}

/// In order: each large row by a prepared statement, and those between them as literals.
void target_connection::write_singly(const target_ref& table, std::span<const row_view> rows) {
  while (!rows.empty()) {
    const auto large = std::ranges::find_if(rows, [&](row_view row) {
      return row.header().size > statement_bytes_ / 64 && !needs_literals(*table, row);
    });
    write_literals(*table, {rows.begin(), large});
    if (large == rows.end())
      return;
    execute_prepared(table, {large, 1});
    rows = {large + 1, rows.end()};
  }
}

void target_connection::execute_prepared(const target_ref& table, std::span<const row_view> rows) {
  const std::pair key{table.get(), rows.size()};
  if (statements_.size() == max_statements && !statements_.contains(key))
    statements_.clear();
  auto& statement = statements_.try_emplace(key, session_, table, rows.size()).first->second;
  run_in_mode(*table, false, [&] {
    statement.execute(rows);
    require_no_warnings(*table);
  });
}

void target_connection::load(const target_table& table, std::span<const row_view> rows) {
  constexpr std::size_t feed_bytes = std::size_t{64} << 10;
  byte_buffer lines;
  run_in_mode(table, false, [&] {
    auto rest = rows;
    const auto feed = [&] {
      for (lines.clear(); !rest.empty() && lines.size() < feed_bytes; rest = rest.subspan(1))
        append_line(lines, table, rest.front());
      return view(lines);
    };
    session_.load(table.load_statement, feed, table.purpose);
    require_no_warnings(table);
  });
}

void target_connection::require_no_warnings(const target_table& table, std::size_t expected,
                                            bool has_literals) {
  const std::size_t count = mysql_warning_count(session_.handle());
  if (count == expected)
    return;
  std::vector<std::string> texts;
  const auto warnings = session_.query("SHOW WARNINGS", table.purpose);
  const bool keeps = table.on_duplicate == duplicate_rule::keep;
  for (const auto& warning : warnings) {
    const auto code = std::stoul(warning[1]);
    // A literal keeps a byte that its character set leaves unassigned, with a warning.
    const bool is_due =
        (keeps && code == ER_DUP_ENTRY) || (has_literals && code == ER_INVALID_CHARACTER_STRING);
    if (!is_due && !is_harmless(code) &&
        !table.generated.excuses(static_cast<unsigned>(code), warning[2], warning[0] == "Note"))
      texts.push_back(warning[2]);
  }
  if (texts.size() <= expected && (keeps || warnings.size() >= count))
    return;
  texts.resize(std::min(texts.size(), expected + 3));
  throw failure{fault::permanent, "{}: cannot {} without altering a value", session_.address(),
                table.purpose}
      .cause("the server gave {} warnings: {}", count, fmt::join(texts, "; "))
      .remedy("make the target's column fit the source's; the job then resumes with nothing lost");
}

} // namespace tailrace::mysql
