#pragma once

#include "connectors/mysql/ddl/statement.hpp"

#include <map>
#include <set>
#include <string>

namespace tailrace::mysql::ddl {

// Questions about an expression as `cursor::parenthesized` spells it. Expressions are never
// parsed, so a keyword can be taken for a column of the same name.

/// The names in it that are not calls, in lower case.
std::set<std::string> names_in(std::string_view expression);

/// Tells whether another server, with the same clock and rows, would compute another value.
bool is_unrepeatable(std::string_view expression);

/// Tells whether its value depends on the server's time zones, or on more of a JSON value than its
/// text, quite apart from the columns that it reads.
bool reads_beyond_values(std::string_view expression);

/// Tells whether it may take text or a number for a date or time, which `sql_mode` can make NULL.
bool may_parse_dates(std::string_view expression);

/// Tells whether it casts to a time, whose fraction of a second `sql_mode` then rounds or cuts.
bool converts_to_time(std::string_view expression);

/// Tells whether it does more with its columns than compare them with each other or with numbers.
bool has_call_or_text(std::string_view expression);

/// Tells whether some text in it may not be the source's own: the catalogue shows an emoji as four
/// question marks, and a text or a cast to CHAR keeps the character set of the client that wrote
/// it.
bool has_doubtful_text(std::string_view expression, const statement_context& context);

/// The bounds of a partition, with each UNIX_TIMESTAMP of a constant worked out as in `context`.
/// Throws a permanent `failure` if they depend on the session in some other way.
std::string settle_bounds(std::string_view bounds, const statement_context& context);

/// The expression with its columns under their new names, which are keyed by lower-case old name.
std::string rename_columns(std::string_view expression,
                           const std::map<std::string, std::string>& new_names);

} // namespace tailrace::mysql::ddl
