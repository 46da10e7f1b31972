#include "actors/routing/outlet.hpp"

#include "actors/routing/pattern_route.hpp"

#include <algorithm>

namespace tailrace::routing {
namespace {

/// False for the removal of a row that cannot have reached the sink.
bool has_key(const outlet::passage& way, row_view row) {
  const auto missing = std::ranges::find_if(way.required, [row](auto i) { return row.is_null(i); });
  if (missing == way.required.end())
    return true;
  if (row.kind() == change_kind::remove || row.kind() == change_kind::purge)
    return false;
  throw failure{fault::permanent, "a row of {} has no key in {}", to_string(way.source),
                to_string(way.fitter.to()->name)}
      .cause("its key column '{}' is NULL", way.fitter.from()->columns[*missing].name)
      .remedy("filter such rows out, or give them a value with COALESCE; then run with "
              "--resnapshot '{}'",
              pattern_of(way.source));
}

} // namespace

table_ref outlet::open(passage way) {
  if (way.fitter.changes_nothing() && !way.shard && way.required.empty() && way.holder == 0)
    return way.fitter.to();
  auto from = way.fitter.from();
  passages_.emplace(from.get(), std::move(way));
  return from;
}

outlet::passage* outlet::passage_of(const table_ref& table) {
  const auto found = passages_.find(table.get());
  return found != passages_.end() ? &found->second : nullptr;
}

lineage outlet::trace(const lineage& rows) {
  const auto* way = passage_of(rows.table);
  return way != nullptr ? way->fitter.trace(rows) : rows;
}

void outlet::emit(copied_range chunk) {
  if (const auto* way = passage_of(chunk.table)) {
    chunk.table = way->fitter.to();
    chunk.rows = fit(chunk.rows);
  }
  next_.emit(std::move(chunk));
}

batch_ref outlet::fit(const batch_ref& rows) {
  if (!rows || passages_.empty())
    return rows;
  std::vector<passage*> ways;
  ways.reserve(rows->tables.size());
  for (const auto& table : rows->tables)
    ways.push_back(passage_of(table));
  if (std::ranges::count(ways, nullptr) == std::ssize(ways))
    return rows;
  batch_builder fitted;
  fitted.reserve(rows->bytes.size());
  for (const auto row : *rows) {
    auto* way = ways[row.header().table];
    if (way == nullptr)
      fitted.add(rows->table_of(row), row);
    else if (has_key(*way, row) && (!way->shard || guard_.admits(*way->shard, row)))
      way->fitter.add(row, fitted, way->holder);
  }
  guard_.end_batch();
  return fitted.finish();
}

} // namespace tailrace::routing
