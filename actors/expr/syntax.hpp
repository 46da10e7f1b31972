#pragma once

#include "messages/failure.hpp"
#include "messages/sql_type.hpp"

namespace tailrace::expr {

/// An expression as a job spells it, before it is bound to any table.
///
/// Operators and special syntax are calls under these names. A negated form is NOT of the plain
/// one.
///
///     + - * / % ||   = <> < <= > >=   NEGATE(x)   AND(a, b, ..)   OR(a, b, ..)   NOT(x)
///     IS NULL(x)   IS TRUE(x)   IS FALSE(x)   IS DISTINCT FROM(a, b)   BETWEEN(x, low, high)
///     IN(x, a, ..)   LIKE(s, pattern[, escape])   SIMILAR TO(s, pattern[, escape])
///     CASE(when, then, .., else), where a simple CASE has `=` calls and a missing ELSE is NULL
///     ITEM(x, index)   FIELD(x, symbol)   ARRAY(..)   MAP(key, value, ..)   ROW(..)
///     TRIM(symbol BOTH, LEADING or TRAILING, characters, s)   POSITION(t, s[, from])
///     SUBSTRING(s, from[, length])   OVERLAY(s, t, from[, length])   EXTRACT(symbol, t)
///     FLOOR(t, symbol)   CEIL(t, symbol)   TIMESTAMPADD(symbol, n, t)
///     TIMESTAMPDIFF(symbol, a, b)   JSON_VALUE(s, path[, default ON EMPTY, default ON ERROR])
///     JSON_OBJECT(symbol NULL or ABSENT, key, value, ..)   JSON_ARRAY(symbol NULL or ABSENT, ..)
///     CAST(x) and TRY_CAST(x), to `type`; CURRENT_DATE() and the like, with no arguments
///
/// Two calls are made only by front ends. DECLARED(column) reads a source's column as `type` and
/// stops at a value that does not fit; ASSIGN(x) is the implicit cast of INSERT to `type`.
struct expression {
  enum class form : std::uint8_t {
    /// `text` is the value of `type`: digits with a sign, point and exponent as written, the UTF-8
    /// of a string, the bytes of a binary string, TRUE or FALSE, what stands in the quotes of a
    /// date or time, or an interval's number of months or microseconds. A NULL has the kind `null`.
    literal,
    /// `text` is a column's exact name. A front end resolves and clears `qualifiers`.
    column,
    /// `text` is database_name, table_name, op_ts, es_ts, row_kind, query_log, file or pos. They
    /// are STRING, but for the two times, which are TIMESTAMP_LTZ(3) in SQL and BIGINT milliseconds
    /// in YAML, and `pos`, which is BIGINT.
    metadata,
    /// `text` is the function's name in upper case.
    call,
    /// A keyword among a call's arguments, in upper case, or a field's name.
    symbol,
  };

  form what = form::literal;
  std::string text;
  std::vector<expression> arguments;
  sql_type type;
  /// What stands before a column's name, between dots.
  std::vector<std::string> qualifiers;
  /// Where it starts in the text that it was parsed from, in bytes.
  std::size_t offset = 0;
};

/// A mistake that a front end can point at.
class syntax_error : public failure {
public:
  syntax_error(failure reason, std::size_t offset) : failure(std::move(reason)), offset_(offset) {}

  [[nodiscard]] std::size_t offset() const { return offset_; }

private:
  std::size_t offset_;
};

} // namespace tailrace::expr
