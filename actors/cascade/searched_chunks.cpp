#include "actors/cascade/searched_chunks.hpp"

namespace tailrace {
namespace {

/// A chunk is given up rather than checked against more searches than this.
constexpr std::size_t max_searches = 50'000;

} // namespace

void searched_chunks::note(table_id table, const std::string& prefix) {
  for (auto& [id, open] : chunks_)
    if (open.table == table && open.prefixes.size() <= max_searches)
      open.prefixes.insert(prefix);
}

std::optional<table_id> searched_chunks::searched_table(chunk_id id) const {
  const auto open = chunks_.find(id);
  if (open == chunks_.end() || open->second.prefixes.empty())
    return std::nullopt;
  return open->second.table;
}

bool searched_chunks::would_have_found(chunk_id id, const row_batch& rows,
                                       const child_index& index) const {
  const auto& prefixes = chunks_.at(id).prefixes;
  if (prefixes.size() > max_searches)
    return true;
  for (const auto row : rows)
    for (const auto& drawer : index.drawers_of(index.kept_of(row)))
      if (prefixes.contains(drawer) || prefixes.contains(child_index::folder_above(drawer)))
        return true;
  return false;
}

} // namespace tailrace
