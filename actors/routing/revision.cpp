#include "actors/routing/revision.hpp"

#include "actors/routing/merged_type.hpp"
#include "connectors/mysql/ddl/schema_model.hpp"
#include "connectors/mysql/ddl/spelling.hpp"
#include "connectors/mysql/sink/evolution/alter_text.hpp"
#include "connectors/mysql/sink/evolution/wider_type.hpp"

#include <algorithm>

namespace tailrace::routing {
namespace {

namespace ddl = mysql::ddl;
using ddl::find_named;
using place = std::optional<std::uint16_t>;

/// Answers questions about the input's columns, by their places after the change.
class input_history {
public:
  explicit input_history(const table_change& change)
      : sources_(change.column_sources), before_(ddl::model_of(*change.before)),
        after_(ddl::model_of(*change.after)) {
    for (std::size_t i = 0; i < sources_.size(); ++i)
      retypes |= sources_[i] && was(i).type != is(i).type;
  }

  [[nodiscard]] place source(std::uint16_t i) const { return sources_[i]; }
  [[nodiscard]] const column_model& is(std::uint16_t i) const { return after_.columns[i]; }
  [[nodiscard]] const column_model& was(std::uint16_t i) const {
    return before_.columns[sources_[i].value()];
  }

  /// The server may have generated its values anew.
  [[nodiscard]] bool is_regenerated(std::uint16_t i) const {
    return is(i).generated && (retypes || is(i).generation != was(i).generation);
  }

  [[nodiscard]] bool keeps_values(std::uint16_t i) const {
    return !is_regenerated(i) && (is(i).nullable || !was(i).nullable) &&
           mysql::evolution::holds(is(i).type, was(i).type);
  }

  /// An expression that names the column gives what it gave.
  [[nodiscard]] bool reads_alike(std::uint16_t i) const {
    if (!sources_[i] || !ddl::same_name(was(i).name, is(i).name) || !keeps_values(i))
      return false;
    return was(i).type == is(i).type ||
           (was(i).type.id == type_id::text && is(i).type.id == type_id::text);
  }

  bool retypes = false;

private:
  const std::vector<place>& sources_;
  table_model before_, after_;
};

bool starts_null(const column_model& added) {
  return added.nullable && added.default_sql.empty() && !added.generated && !added.auto_increment;
}

/// Adding the output's column gives old rows what the source's has.
bool has_repeatable_default(const column_model& added) {
  return starts_null(added) ||
         (!added.generated && !added.auto_increment && !added.default_sql.starts_with('(') &&
          added.type.id != type_id::timestamp);
}

place place_before(const projection& before, const projection& after, std::size_t i,
                   const input_history& input) {
  const auto& item = after.items[i];
  for (std::size_t j = 0; j < before.items.size(); ++j) {
    const auto& old = before.items[j];
    if (item.is_starred ? old.is_starred && old.source == input.source(item.source.value())
                        : !old.is_starred && before.columns[j].name == after.columns[i].name)
      return static_cast<std::uint16_t>(j);
  }
  return std::nullopt;
}

bool is_key_column(const table_model& table, const std::string& name) {
  const auto key = find_named(table.indexes, "PRIMARY");
  return key != table.indexes.end() && std::ranges::any_of(key->parts, [&](const auto& part) {
           return ddl::same_name(part.column, name);
         });
}

/// As a column that old rows, or other tables' rows, have no value for.
column_model left_null(column_model added) {
  added.nullable = true;
  added.default_sql.clear();
  added.default_text.reset();
  return added;
}

void widen(column_model& held, const column_model& other, bool is_key) {
  if (held.type != other.type || held.declared != other.declared)
    held.declared.reset();
  if (held.srid != other.srid)
    held.srid.reset();
  retype(held, merged_type(held.type, other.type, is_key));
  held.nullable |= other.nullable;
}

} // namespace

revision::revision(const projection& before, const projection& after, const table_change& change) {
  const input_history input{change};
  const auto read_alike = [&](const std::set<std::uint16_t>& reads) {
    return std::ranges::all_of(reads, [&](std::uint16_t i) { return input.reads_alike(i); });
  };
  retypes = input.retypes;
  changes_filter = !read_alike(after.filter_reads);
  std::vector<bool> is_new(after.items.size());
  for (std::size_t i = 0; i < after.items.size(); ++i) {
    const auto from = after.items[i].source;
    const auto source = sources.emplace_back(place_before(before, after, i, input));
    const auto namesake = find_named(before.columns, after.columns[i].name);
    const bool has_namesake = namesake != before.columns.end();
    const bool keeps_name = has_namesake && source == namesake - before.columns.begin();
    reuses_name |= has_namesake && !keeps_name;
    renames |= source && !keeps_name;
    if (!from) {
      is_new[i] = !source || !read_alike(after.items[i].reads);
      is_stale |= is_new[i];
      recomputes |= is_new[i];
    } else if (!source) {
      is_new[i] = true;
      adds_values |= !starts_null(input.is(*from));
      is_stale |= input.source(*from) || !has_repeatable_default(input.is(*from));
    } else if (input.source(*from) != before.items[*source].source) {
      is_new[i] = is_stale = reuses_name = true;
    } else {
      is_stale |=
          input.is_regenerated(*from) || (input.was(*from).type.id == type_id::timestamp) !=
                                             (input.is(*from).type.id == type_id::timestamp);
      is_new[i] = !input.keeps_values(*from);
      alters_values |= is_new[i];
    }
  }
  drops = std::ranges::count_if(sources, &place::has_value) < std::ssize(before.items);
  changes_key = !std::ranges::equal(before.key, after.key, [&](key_part was, key_part is) {
    return sources[is.column] == was.column && !is_new[is.column];
  });
}

bool can_repeat_clauses(const table_change& change, const table_model& output) {
  const auto unshared = [&](const table_schema& table) {
    const auto source = ddl::model_of(table);
    std::vector<std::string> texts;
    for (const auto& check : source.checks)
      if (!ddl::has_named(output.checks, check.name))
        texts.push_back(mysql::evolution::text_of(check));
    for (const auto& key : source.foreign_keys)
      if (!ddl::has_named(output.foreign_keys, key.name))
        texts.push_back(mysql::evolution::text_of(key));
    // The server drops these by itself, but only where it has made them.
    for (const auto& index : source.indexes)
      if (index.origin == ddl::index_origin::implicit)
        texts.push_back(index.name);
    return texts;
  };
  return unshared(*change.before) == unshared(*change.after);
}

table_model revised(const table_model& announced, table_model wanted,
                    std::span<const place> sources, bool keeps_old_rows) {
  for (std::size_t i = 0; i < wanted.columns.size(); ++i) {
    auto& each = wanted.columns[i];
    if (!sources[i]) {
      each = left_null(std::move(each));
      continue;
    }
    const auto& was = announced.columns[*sources[i]];
    each.nullable |= was.nullable;
    if (keeps_old_rows && was.type != each.type) {
      each.declared.reset();
      retype(each, merged_type(was.type, each.type, is_key_column(wanted, each.name)));
    }
  }
  settle_keys(wanted, true);
  return wanted;
}

table_model widened(table_model announced, const table_model& wanted, bool keeps_tables) {
  for (auto& held : announced.columns) {
    if (const auto other = find_named(wanted.columns, held.name); other != wanted.columns.end())
      widen(held, *other, is_key_column(announced, held.name));
    else
      held.nullable = true;
  }
  for (const auto& other : wanted.columns)
    if (!ddl::has_named(announced.columns, other.name))
      announced.columns.push_back(left_null(other));
  // A server allows no more.
  constexpr std::size_t max_indexes = 64;
  for (auto index : wanted.indexes)
    if (!index.is_unique() && !ddl::has_named(announced.indexes, index.name) &&
        announced.indexes.size() < max_indexes)
      announced.indexes.push_back(std::move(index));
  settle_keys(announced, keeps_tables);
  return announced;
}

} // namespace tailrace::routing
