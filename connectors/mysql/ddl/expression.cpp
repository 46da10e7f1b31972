#include "connectors/mysql/ddl/expression.hpp"

#include "connectors/mysql/ddl/cursor.hpp"
#include "connectors/mysql/ddl/spelling.hpp"
#include "connectors/mysql/ddl/time_literal.hpp"

#include <algorithm>

namespace tailrace::mysql::ddl {
namespace {

const statement_context default_session;

/// Tells whether `taken`, which `in` has just passed, can be a column.
bool may_be_column(const token& taken, const cursor& in) {
  return taken.kind == token_kind::quoted_name ||
         (taken.is_name() && !in.at("(") && in.current().kind != token_kind::string);
}

bool has_any(std::string_view expression, std::initializer_list<std::string_view> phrases) {
  for (cursor in{expression, default_session}; !in.at_end(); in.take())
    if (in.at_any(phrases))
      return true;
  return false;
}

/// Tells whether it prints the names of days or months, which are in the session's language.
bool names_dates(std::string_view expression) {
  const auto has_format = [&](std::string_view code) {
    return expression.find(code) != std::string_view::npos;
  };
  return has_any(expression, {"DAYNAME (", "MONTHNAME ("}) ||
         (has_any(expression, {"DATE_FORMAT (", "FROM_UNIXTIME ("}) &&
          std::ranges::any_of(std::array{"%a", "%b", "%M", "%W"}, has_format));
}

} // namespace

std::set<std::string> names_in(std::string_view expression) {
  std::set<std::string> names;
  for (cursor in{expression, default_session}; !in.at_end();)
    if (const auto taken = in.take(); may_be_column(taken, in))
      names.insert(lower_case(taken.value()));
  return names;
}

bool is_unrepeatable(std::string_view expression) {
  return has_any(expression, {"UUID (", "UUID_SHORT (", "SYS_GUID (", "RAND (", "RANDOM_BYTES (",
                              "SYSDATE (", "ENCRYPT (", "NEXTVAL (", "LASTVAL (", "VALUE FOR"}) ||
         has_any(expression,
                 {"CONNECTION_ID (", "USER (", "CURRENT_USER", "SESSION_USER (", "SYSTEM_USER (",
                  "CURRENT_ROLE", "DATABASE (", "SCHEMA (", "VERSION ("}) ||
         has_any(expression, {"LAST_INSERT_ID (", "ROW_COUNT (", "FOUND_ROWS (", "WEEK (",
                              "WEEK FROM", "AES_ENCRYPT (", "AES_DECRYPT (", "/", "@"}) ||
         names_dates(expression);
}

bool reads_beyond_values(std::string_view expression) {
  return has_any(expression,
                 {"FROM_UNIXTIME (", "UNIX_TIMESTAMP (", "CONVERT_TZ (", "JSON_TYPE ("});
}

bool may_parse_dates(std::string_view expression) {
  return converts_to_time(expression) ||
         has_any(expression, {"AS DATE", "RETURNING DATE", ", DATE )", "DATE (", "STR_TO_DATE (",
                              "DATE_FORMAT (", "TIME (", "TIMESTAMP (", "TIME_FORMAT (",
                              "EXTRACT (", "INTERVAL"}) ||
         has_any(expression,
                 {"YEAR (", "QUARTER (", "MONTH (", "DAY (", "DAYOFMONTH (", "DAYOFYEAR (",
                  "DAYOFWEEK (", "WEEKDAY (", "WEEKOFYEAR (", "YEARWEEK (", "LAST_DAY (", "HOUR (",
                  "MINUTE (", "SECOND (", "MICROSECOND ("}) ||
         has_any(expression, {"TO_DAYS (", "TO_SECONDS (", "TIME_TO_SEC (", "SEC_TO_TIME (",
                              "MAKETIME (", "ADDDATE (", "SUBDATE (", "ADDTIME (", "SUBTIME (",
                              "DATEDIFF (", "TIMEDIFF (", "TIMESTAMPADD (", "TIMESTAMPDIFF ("});
}

bool converts_to_time(std::string_view expression) {
  return has_any(expression, {"AS DATETIME", "AS TIME", ", DATETIME", ", TIME",
                              "RETURNING DATETIME", "RETURNING TIME"});
}

bool has_call_or_text(std::string_view expression) {
  for (cursor in{expression, default_session}; !in.at_end();)
    if (const auto taken = in.take();
        taken.kind == token_kind::string || (taken.is_name() && in.at("(")))
      return true;
  return false;
}

bool has_doubtful_text(std::string_view expression, const statement_context& context) {
  if (!context.is_utf8mb4 && has_any(expression, {"AS CHAR", ", CHAR )"}) &&
      !has_any(expression, {"CHARSET", "CHARACTER SET"}))
    return true;
  for (cursor in{expression, default_session}; !in.at_end();) {
    const auto taken = in.take();
    if (taken.kind == token_kind::string &&
        (taken.text.find("????") != std::string_view::npos ||
         (context.is_transcoded &&
          std::ranges::any_of(taken.text, [](char c) { return (c & 0x80) != 0; }))))
      return true;
  }
  return false;
}

std::string settle_bounds(std::string_view bounds, const statement_context& context) {
  std::string result;
  for (cursor in{bounds, default_session}; !in.at_end();) {
    result += in.current().gap;
    if (in.at_any({"NOW (", "CURDATE (", "CURRENT_DATE", "CURRENT_TIMESTAMP", "FROM_UNIXTIME ("}))
      in.fail("a bound that does not depend on the session");
    if (!in.accept("UNIX_TIMESTAMP (")) {
      result += in.take().text;
      continue;
    }
    const auto instant = read_instant(in.string(), 0, context);
    if (!instant)
      in.fail("a time whose instant is certain");
    in.expect(")");
    result += std::to_string(*instant / 1'000'000);
  }
  return result;
}

std::string rename_columns(std::string_view expression,
                           const std::map<std::string, std::string>& new_names) {
  std::string result;
  for (cursor in{expression, default_session}; !in.at_end();) {
    const auto taken = in.take();
    const auto found =
        may_be_column(taken, in) ? new_names.find(lower_case(taken.value())) : new_names.end();
    result += taken.gap;
    result += found == new_names.end() ? std::string{taken.text} : backticked(found->second);
  }
  return result;
}

} // namespace tailrace::mysql::ddl
