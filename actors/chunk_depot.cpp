#include "actors/chunk_depot.hpp"

#include "actors/merge/chunk_window.hpp"
#include "messages/failure.hpp"

namespace tailrace {

void chunk_depot::park(chunk_id id, batch_ref rows) {
  const std::scoped_lock lock{mutex_};
  parked_[id] = std::move(rows);
}

batch_ref chunk_depot::take(chunk_id id) {
  const std::scoped_lock lock{mutex_};
  const auto entry = parked_.extract(id);
  invariant(!entry.empty(), "parked rows are taken once");
  return entry.mapped();
}

void chunk_depot::drop(chunk_id id) {
  take(id);
}

copied_range chunk_depot::claim(const parked_range& ticket) {
  auto whole = ticket.chunk;
  whole.rows = lay_over(whole.table, take(ticket.rows.id), ticket.changed, ticket.chunk.rows);
  return whole;
}

} // namespace tailrace
