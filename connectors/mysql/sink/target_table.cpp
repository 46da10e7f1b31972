#include "connectors/mysql/sink/target_table.hpp"

#include "connectors/mysql/ddl/render.hpp"
#include "connectors/mysql/member_labels.hpp"
#include "connectors/mysql/sink/evolution/wider_type.hpp"
#include "connectors/mysql/sql_text.hpp"
#include "messages/failure.hpp"

#include <mysqld_error.h>
#include <re2/re2.h>

namespace tailrace::mysql {
namespace {

/// MySQL has one buffer for such a column's value and its VALUES(), so the first assignment to it
/// overwrites what a second would read.
bool is_held_outside_row(const column_type& type) {
  return type.id == type_id::json || type.id == type_id::geometry ||
         evolution::is_large_object(type);
}

std::string key_columns(const table_schema& table) {
  std::vector<std::string> names;
  names.reserve(table.key.size());
  for (const auto& part : table.key)
    names.push_back(backticked(table.columns[part.column].name) +
                    (part.prefix == 0 ? "" : fmt::format("({})", part.prefix)));
  return fmt::format("({})", fmt::join(names, ", "));
}

bool is_one_of(type_id id, std::initializer_list<type_id> ids) {
  return std::ranges::count(ids, id) > 0;
}

/// LOAD DATA takes a member's number only if no label could be mistaken for one.
bool loads_numbers(const column_type& type) {
  static const RE2 word{"[ -~]*[A-Za-z][ -~]*"};
  return (type.charset.starts_with("utf8") || type.charset == "latin1") &&
         std::ranges::all_of(type.members,
                             [](const std::string& label) { return RE2::FullMatch(label, word); });
}

bool holds_text(const column_type& type) {
  using enum type_id;
  return is_one_of(type.id, {text, enumeration, set, json});
}

target_column plan_column(std::uint16_t index, const column_type& from, const column& to) {
  target_column plan{.source = index, .name = backticked(to.name), .type = to.type};
  const auto convert_from = [&plan](std::string_view charset) {
    plan.prefix = "CONVERT(";
    plan.suffix = fmt::format(" USING {})", charset_to_name(charset));
    plan.loads_directly = false;
  };
  plan.by_fields = is_one_of(to.type.id, {type_id::date, type_id::datetime, type_id::timestamp});
  const bool has_members = is_one_of(from.id, {type_id::enumeration, type_id::set});
  const bool keeps_numbering =
      has_members && from.id == to.type.id &&
      std::ranges::mismatch(from.members, to.type.members).in1 == from.members.end();
  if (keeps_numbering || to.type.id == type_id::bit) {
    plan.by_number = true;
    plan.loads_directly = keeps_numbering && loads_numbers(to.type);
    plan.prefix = "CAST(";
    plan.suffix = " AS UNSIGNED)";
  } else if (from.id == type_id::text) {
    if (to.type.id == type_id::text ? to.type.charset != from.charset : holds_text(to.type))
      convert_from(from.charset);
  } else if (to.type.id == type_id::json ||
             (!to.type.charset.empty() && from.id != type_id::binary)) {
    convert_from("utf8mb4");
  }
  // Such values are written by label, so the server still refuses one that the column lacks.
  if (has_members && std::ranges::mismatch(from.members, to.type.members, {}, as_printed).in1 ==
                         from.members.end())
    std::ranges::copy(from.members, plan.type.members.begin());
  return plan;
}

/// Tells whether some values fit, and `require_fit` can tell them from those that would be altered.
bool fits_by_value(const column_type& from, const column_type& to) {
  return (holds_text(from) && holds_text(to)) || (from.id == type_id::binary && from.id == to.id);
}

bool needs_check(const target_column& plan, const column_type& from, bool is_plain) {
  using enum type_id;
  // AnalyticDB stores NULL for a zero date, and its TIME is a time of day.
  return (is_plain && is_one_of(plan.type.id, {date, time, datetime, timestamp})) ||
         (!plan.type.members.empty() && !plan.by_number) ||
         (plan.type.id == binary && !never_coerces_silently(from, plan.type));
}

} // namespace

bool lacks_transactions(const std::string& definition) {
  static const RE2 engine{R"(\) ENGINE=(MyISAM|MRG_MyISAM|MEMORY|CSV|ARCHIVE|Aria)\b)"};
  return RE2::PartialMatch(definition, engine);
}

bool is_collision(unsigned code) {
  return code == ER_DUP_ENTRY || code == ER_DATA_OUT_OF_RANGE;
}

bool never_coerces_silently(const column_type& from, const column_type& to) {
  using enum type_id;
  const bool pads = to.name == "char" || to.name == "binary";
  switch (to.id) {
  case text:
  case binary:
    return !pads || (from.name == to.name && (to.id == text || from.length == to.length)) ||
           (to.id == text && from.id != text);
  case float32:
  case float64:
    return (from.id == to.id || from.id == float32) &&
           (to.length == 0 || (from.length > 0 && from.scale <= to.scale));
  case decimal:
  case integer:
  case bit:
    return is_one_of(from.id, {to.id, integer, bit, year});
  case datetime:
  case timestamp:
    return is_one_of(from.id, {date, datetime, timestamp}) && from.scale <= to.scale;
  case time:
    return from.id == time && from.scale <= to.scale;
  default:
    return from.id == to.id;
  }
}

/// All the ways in which a table does not fit, and the clauses of ALTER TABLE that mend them.
class target_table::misfits {
public:
  void add(std::string cause, std::string clause) {
    if (!cause.empty())
      causes_.push_back(std::move(cause));
    if (!clause.empty() && std::ranges::count(clauses_, clause) == 0)
      clauses_.push_back(std::move(clause));
  }

  [[nodiscard]] bool empty() const { return causes_.empty(); }

  [[nodiscard]] failure refusal(const table_schema& rows, const write_rules& rules) const {
    const auto table = to_string(rows.name);
    return (rules.tables_exist
                ? failure{fault::permanent, "the table {} does not fit its declaration in the job",
                          table}
                : failure{fault::permanent, "the target's table {} does not fit the source's",
                          table})
        .cause("{}", fmt::join(causes_, "; "))
        .remedy("{} or {}",
                clauses_.empty() ? "alter the table,"
                                 : fmt::format("ALTER TABLE {} {};", backticked(rows.name),
                                               fmt::join(clauses_, ", ")),
                rules.tables_exist ? "change its declaration"
                                   : "drop the table before the job's first run");
  }

private:
  std::vector<std::string> causes_;
  std::vector<std::string> clauses_;
};

target_table::target_table(table_ref source_table, const table_schema& existing, bool may_omit,
                           const write_rules& rules)
    : source(std::move(source_table)), name(backticked(source->name)), is_plain(rules.is_plain),
      generated(*source, existing), purpose("write to " + to_string(source->name)) {
  has_transactions = !lacks_transactions(existing.definition);
  misfits unfit;
  plan_keys(existing, rules, unfit);
  plan_columns(existing, may_omit, rules, unfit);
  if (!unfit.empty())
    throw unfit.refusal(*source, rules);
  can_load =
      !is_plain && on_duplicate == duplicate_rule::replace && !has_own_columns(*source, existing);
  spell_statements(rules);
}

const target_column& target_table::plan_of(std::uint16_t place) const {
  const auto next = std::ranges::lower_bound(unwritten_, place, {}, &target_column::source);
  return next != unwritten_.end() && next->source == place
             ? *next
             : columns[place - static_cast<std::size_t>(next - unwritten_.begin())];
}

void target_table::plan_columns(const table_schema& existing, bool may_omit,
                                const write_rules& rules, misfits& unfit) {
  columns.reserve(source->columns.size());
  for (std::uint16_t i = 0; const auto& from : source->columns) {
    const auto found = existing.find_column(from.name);
    const auto& to = found ? existing.columns[*found] : from;
    const bool is_written = found && !to.generated;
    auto& plan = (is_written ? columns : unwritten_).emplace_back(plan_column(i++, from.type, to));
    if (!found && !may_omit)
      unfit.add(fmt::format("it has no column {}", from.name),
                "ADD COLUMN " + ddl::spell_column({from}));
    if (!is_written)
      continue;
    const bool is_by_value = rules.tables_exist || source->is_exact || from.declared;
    const bool always_fits = never_coerces_silently(from.type, to.type);
    if (!always_fits && !(is_by_value && fits_by_value(from.type, to.type)))
      unfit.add(fmt::format("its {} column {} cannot hold every value of the source's {} exactly",
                            to.type.name, to.name, from.type.name),
                "MODIFY " + ddl::spell_column({from}));
    // What a job has computed may be typed as the column is, and yet be spelled otherwise.
    const bool respells = to.type.name == "char" || to.type.id == type_id::json;
    plan.is_rewritten = always_fits ? is_by_value && respells : holds_text(to.type);
    if (is_by_value && needs_check(plan, from.type, is_plain))
      checked_columns.push_back(plan.source);
    has_enum_or_json |= to.type.id == type_id::enumeration || from.type.id == type_id::json;
  }
  const auto is_shared = [&](const column& each) {
    return existing.find_column(each.name).has_value();
  };
  if (std::ranges::none_of(source->columns, is_shared) && unfit.empty())
    unfit.add("it has none of the source's columns", "");
}

/// Upserts find a row by the target's keys. One that the source lacks would merge distinct rows.
void target_table::plan_keys(const table_schema& existing, const write_rules& rules,
                             misfits& unfit) {
  using enum duplicate_rule;
  const bool is_lax = rules.tables_exist || source->is_exact;
  const auto matching = matching_key(*source, existing);
  if (!source->key.empty() && !matching)
    unfit.add(is_lax ? "it has no primary or unique key on just the columns of the job's key"
                     : "it has no key on the columns of the source's key",
              (existing.key_index == "PRIMARY" ? "ADD UNIQUE KEY " : "ADD PRIMARY KEY ") +
                  key_columns(*source));
  // Key ranges are compared on both sides, so both must put the keys in the same order.
  if (matching && !is_lax && !sorts_alike(*source, existing)) {
    unfit.add("it has no key on the columns of the source's key, in the same collation", "");
    for (const auto& part : source->key)
      unfit.add("", "MODIFY " + ddl::spell_column({source->columns[part.column]}));
  }
  for (const auto& key : is_lax ? std::vector<unique_key>{} : obstructing_keys(*source, existing))
    unfit.add(fmt::format("under its unique key {} one row could replace another: the source "
                          "lacks that key, or it is on a prefix or an expression while the "
                          "table has columns of its own",
                          key.name),
              "DROP INDEX " + backticked(key.name));
  if (!unfit.empty())
    return;
  if (source->key.empty()) {
    on_duplicate = is_plain ? keep : replace;
    return;
  }
  has_same_keys = has_same_key_form(*source, existing);
  const auto unshared = [&](bool by_equality) {
    std::vector<std::string> names;
    for (const auto& key : unshared_keys(*source, existing, by_equality))
      if (key.name != matching)
        names.push_back(key.name);
    return names;
  };
  on_duplicate = rules.on_duplicate;
  if (on_duplicate == automatic)
    on_duplicate =
        has_own_columns(*source, existing) || rules.keeps_old_values() || !unshared(false).empty()
            ? update
            : replace;
  if (on_duplicate == update) {
    shared_keys = mysql::shared_keys(*source, existing, true);
    guarded_keys = unshared(true);
  }
}

/// The assignments of ON DUPLICATE KEY UPDATE.
std::vector<std::string> target_table::assignments(const write_rules& rules) const {
  const auto new_value = [&](const target_column& plan) -> std::string {
    // A key is assigned for the sake of spellings that its collation takes for equal.
    const bool is_key = std::ranges::count(source->key, plan.source, &key_part::column) > 0;
    if (is_key ? is_plain : rules.is_insert_only(*source, plan.source))
      return {};
    return rules.keeps_on_null && !is_key ? fmt::format("IFNULL(VALUES({0}), {0})", plan.name)
                                          : fmt::format("VALUES({})", plan.name);
  };
  std::vector<std::string> result;
  std::span rest{columns};
  if (may_collide() && !columns.empty()) {
    std::vector<std::string> tests;
    for (const auto& part : source->key)
      tests.push_back(fmt::format("{0} <=> VALUES({0})", plan_of(part.column).name));
    const auto& first = columns.front();
    auto assigned = first.name;
    if (is_held_outside_row(first.type)) {
      rest = rest.subspan(1);
      if (auto wanted = new_value(first); !wanted.empty())
        assigned = std::move(wanted);
    }
    // The sum overflows, which fails the statement, if the row that was found has another key.
    result.push_back(fmt::format("{0} = IF(~0 + (NOT ({1})), {2}, {2})", first.name,
                                 fmt::join(tests, " AND "), assigned));
  }
  for (const auto& plan : rest)
    if (const auto wanted = new_value(plan); !wanted.empty())
      result.push_back(fmt::format("{} = {}", plan.name, wanted));
  return result;
}

void target_table::spell_statements(const write_rules& rules) {
  using enum duplicate_rule;
  std::vector<std::string> names;
  std::vector<std::string> fields;
  std::vector<std::string> computed;
  for (const auto& column : columns) {
    names.push_back(column.name);
    fields.push_back(column.loads_directly ? column.name : fmt::format("@v{}", column.source));
    if (!column.loads_directly)
      computed.push_back(
          fmt::format("{} = {}{}{}", column.name, column.prefix, fields.back(), column.suffix));
  }
  if (const auto updates = assignments(rules); on_duplicate == update && updates.empty())
    on_duplicate = keep;
  else if (on_duplicate == update)
    upsert_tail = fmt::format(" ON DUPLICATE KEY UPDATE {}", fmt::join(updates, ", "));
  const bool replaces = on_duplicate == replace && !source->key.empty();
  upsert_head = fmt::format("{}{} INTO {} ({}) VALUES ", replaces ? "REPLACE" : "INSERT",
                            on_duplicate == keep ? " IGNORE" : "", name, fmt::join(names, ", "));
  load_statement =
      fmt::format("LOAD DATA LOCAL INFILE 'rows' {}INTO TABLE {} CHARACTER SET binary ({}){}{}",
                  replaces ? "REPLACE " : "", name, fmt::join(fields, ", "),
                  computed.empty() ? "" : " SET ", fmt::join(computed, ", "));
}

} // namespace tailrace::mysql
