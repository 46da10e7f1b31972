#include "connectors/mysql/ddl/column_rules.hpp"
#include "connectors/mysql/ddl/editor.hpp"
#include "connectors/mysql/ddl/expression.hpp"
#include "connectors/mysql/ddl/render.hpp"
#include "connectors/mysql/ddl/spelling.hpp"
#include "messages/failure.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace tailrace::mysql::ddl {
namespace {

/// Points `part` at `column`. A prefix that covers the whole value is none.
void attach(index_part& part, const column_model& column) {
  const auto& type = column.type;
  part.column = column.name;
  const bool is_string = type.id == type_id::text || type.id == type_id::binary;
  if (!is_string || (type.length != 0 && part.prefix >= type.length))
    part.prefix = 0;
}

/// The old indexes that are not dropped and still have a column, under their old names.
std::vector<index_model> surviving_indexes(editing& state) {
  std::vector<index_model> indexes;
  for (auto index : state.before.indexes) {
    if (state.removes(element_kind::index, index.name)) {
      state.clauses.push_back(spell_drop(index));
      continue;
    }
    index.is_new = false;
    for (auto& part : std::exchange(index.parts, {})) {
      const auto* column = part.column.empty() ? nullptr : state.successor(part.column);
      // MySQL does so only where the new column needs a prefix.
      if (column != nullptr && state.removes(element_kind::column, part.column) &&
          (state.context.mariadb || (part.prefix == 0 && large_type_capacity(column->type) != 0)))
        throw failure(fault::permanent,
                      "the server fits the index '{}' to a new column by rules of its own",
                      index.name);
      if (column != nullptr)
        attach(part, *column);
      if (column != nullptr || part.column.empty())
        index.parts.push_back(std::move(part));
    }
    if (!index.parts.empty())
      indexes.push_back(std::move(index));
  }
  return indexes;
}

/// Tells whether a target, in its own session, may find two rows equal in it that the source did
/// not.
bool is_unsteady(editing& state, const index_part& part) {
  if (part.column.empty())
    return state.reads_unsteady(part.expression) || state.reads_padded(part.expression) ||
           has_doubtful_text(part.expression, state.context);
  return state.column(part.column).generated && state.unsteady.contains(lower_case(part.column));
}

index_model new_index(editing& state, index_model index) {
  if (index.kind == index_kind::unique &&
      std::ranges::any_of(index.parts, [&](const auto& part) { return is_unsteady(state, part); }))
    index.kind = index_kind::plain;
  for (auto& part : index.parts) {
    if (part.column.empty())
      continue;
    const auto& column = state.column(part.column);
    if (column.type.id == type_id::geometry && index.kind == index_kind::plain &&
        state.context.mysql_since(80000))
      index.kind = index_kind::spatial;
    attach(part, column);
  }
  if (index.kind == index_kind::primary)
    index.name = "PRIMARY";
  return index;
}

/// MariaDB cuts a whole TEXT or BLOB down to the longest prefix that an index can hold.
void bound_prefixes(editing& state, index_model& index) {
  constexpr std::uint64_t max_key_bytes = 3072;
  for (auto& part : index.parts) {
    if (part.column.empty() || part.prefix != 0)
      continue;
    const auto& type = state.column(part.column).type;
    part.prefix =
        static_cast<std::uint32_t>(std::min(large_type_capacity(type), max_key_bytes) /
                                   (type.charset.empty() ? 1 : max_character_bytes(type.charset)));
  }
}

/// Tells whether `other` can do the work of the implicit index `index`.
bool makes_redundant(const editing& state, const index_model& other, const index_model& index) {
  return index.origin == index_origin::implicit && other.kind <= index_kind::plain &&
         index.parts.size() <= other.parts.size() &&
         std::equal(index.parts.begin(), index.parts.end(), other.parts.begin(),
                    [&](const index_part& left, const index_part& right) {
                      return left.column == right.column && left.prefix == right.prefix &&
                             (left.descending == right.descending || state.context.mariadb);
                    });
}

/// Each index meets the first earlier one that overlaps it; of two equals, the earlier goes.
void drop_redundant(editing& state, std::vector<index_model>& indexes) {
  std::vector<index_model> kept;
  for (auto& index : indexes) {
    const auto rival = std::ranges::find_if(kept, [&](const index_model& earlier) {
      return makes_redundant(state, index, earlier) || makes_redundant(state, earlier, index);
    });
    const bool replaces = rival != kept.end() && makes_redundant(state, index, *rival);
    const bool stays = rival == kept.end() || replaces;
    // The target's copy was declared, so it has to be told.
    if (rival != kept.end() && !(replaces ? *rival : index).is_new)
      state.clauses.push_back(spell_drop(replaces ? *rival : index));
    if (replaces)
      kept.erase(rival);
    if (stays)
      kept.push_back(std::move(index));
  }
  indexes = std::move(kept);
}

void alter_old_indexes(editing& state, std::vector<index_model>& indexes) {
  const auto find_old = [&](std::string_view name) {
    const auto found = find_named(indexes, name);
    if (found == indexes.end())
      fail_missing("index", name);
    return found;
  };
  for (const auto& [name, visible] : state.edit.index_visibility) {
    find_old(name)->invisible = !visible;
    state.clauses.push_back(
        fmt::format("ALTER INDEX {} {}", backticked(name), visible ? "VISIBLE" : "INVISIBLE"));
  }
  std::vector<std::pair<index_model*, std::string>> renames;
  for (const auto& rename : state.edit.index_renames) {
    renames.emplace_back(&*find_old(rename.from), rename.to);
    state.clauses.push_back(
        fmt::format("RENAME INDEX {} TO {}", backticked(rename.from), backticked(rename.to)));
  }
  for (auto& [index, name] : renames) {
    index->name = std::move(name);
    index->origin = index_origin::declared;
  }
}

/// An index without a name takes that of its first column, numbered from 2 if an earlier one has
/// it.
void name_indexes(editing& state, std::vector<index_model>& indexes) {
  std::set<std::string> taken;
  for (auto& index : indexes) {
    if (index.name.empty()) {
      const auto& first = index.parts.front().column;
      const auto stem = first.empty() ? "functional_index" : first;
      index.name = stem;
      for (int n = 2; taken.contains(lower_case(index.name)) || same_name(index.name, "PRIMARY");
           ++n)
        index.name = fmt::format("{}_{}", stem, n);
    }
    if (!taken.insert(lower_case(index.name)).second)
      throw failure(fault::permanent, "the table would have two indexes named '{}'", index.name);
    if (index.is_new)
      state.clauses.push_back("ADD " + spell_index(index));
  }
}

/// The server's order: unique keys that best identify a row first, full-text indexes last.
void sort_indexes(editing& state, std::vector<index_model>& indexes) {
  for (const auto& index : indexes)
    if (index.kind == index_kind::primary)
      for (const auto& part : index.parts)
        state.column(part.column).nullable = false;
  std::multimap<int, index_model> ranked;
  for (auto& index : indexes) {
    bool has_null = false;
    bool has_prefix = false;
    for (const auto& part : index.parts) {
      has_null |= part.column.empty() || state.column(part.column).nullable;
      has_prefix |= part.prefix != 0;
    }
    const int rank = index.kind == index_kind::primary    ? 0
                     : index.kind == index_kind::unique   ? 1 + 2 * has_null + has_prefix
                     : index.kind == index_kind::fulltext ? 6
                                                          : 5;
    ranked.emplace(rank, std::move(index));
  }
  indexes.clear();
  for (auto& entry : ranked)
    indexes.push_back(std::move(entry.second));
}

/// Whether MariaDB gives such a column a default depends on flags that no definition shows. Comes
/// here because a primary key makes its columns NOT NULL.
void require_timestamp_defaults(const editing& state) {
  for (const auto& column : state.table.columns)
    if (column.type.id == type_id::timestamp && !column.nullable && !column.generated &&
        column.default_sql.empty())
      throw failure(fault::permanent, "cannot tell the default of the TIMESTAMP '{}'", column.name);
}

} // namespace

void edit_indexes(editing& state) {
  auto indexes = surviving_indexes(state);
  alter_old_indexes(state, indexes);
  for (const index_model& index : state.edit.indexes)
    indexes.push_back(new_index(state, index));
  if (state.context.server_version != 0)
    drop_redundant(state, indexes);
  for (auto& index : indexes)
    if (state.context.mariadb && index.kind == index_kind::plain)
      bound_prefixes(state, index);
  name_indexes(state, indexes);
  sort_indexes(state, indexes);
  if (state.context.mariadb && !state.context.explicit_defaults_for_timestamp)
    require_timestamp_defaults(state);
  state.table.indexes = std::move(indexes);
}

} // namespace tailrace::mysql::ddl
