#pragma once

#include "messages/checkpoint.hpp"
#include "messages/chunk.hpp"

#include <variant>

namespace tailrace {

/// Changes, or none, and how far the stream has come with them.
struct marked_rows {
  batch_ref rows;
  stream_mark mark;
};

using barrier_ref = std::shared_ptr<const barrier>;

/// A chunk's rows that stay in their reader's process, for a writer there to claim. So they
/// never cross the network, though their merger is elsewhere.
struct parked_rows {
  /// The source's place in the graph.
  std::size_t source = 0;
  chunk_id id = 0;
  /// See `row_batch::footprint`.
  std::size_t footprint = 0;
  /// Which of the sink's writers are in that process.
  std::vector<std::size_t> writers;
};

/// Stands for a `copied_range`, and takes its place in the order of its edge.
struct parked_range {
  /// Of the rows, this has only those with the `changed` keys.
  copied_range chunk;
  parked_rows rows;
  /// The parked rows with these keys are outdated.
  std::vector<row_key> changed;
};

/// What flows along an edge of the graph. Only a writer gets a `parked_range`.
using payload = std::variant<marked_rows, batch_ref, copied_range, barrier_ref, parked_range>;

/// Null unless it is a chunk, parked or not.
inline const copied_range* chunk_of(const payload& content) {
  const auto* parked = std::get_if<parked_range>(&content);
  return parked != nullptr ? &parked->chunk : std::get_if<copied_range>(&content);
}

/// Null if there are none.
inline batch_ref rows_of(const payload& content) {
  if (const auto* marked = std::get_if<marked_rows>(&content))
    return marked->rows;
  if (const auto* copied = chunk_of(content))
    return copied->rows;
  const auto* changes = std::get_if<batch_ref>(&content);
  return changes != nullptr ? *changes : nullptr;
}

/// A payload on its way. Counts against its edge's limit until a `credit` covers it.
struct delivery {
  /// Which of the receiver's inputs this is.
  std::size_t input = 0;
  /// Counts from 1 on each edge.
  std::uint64_t sequence = 0;
  payload content;
  /// Between processes: see `table_introducer`.
  std::vector<table_ref> new_tables;
};

/// The receiver is done with all deliveries up to `sequence`. A writer is done once it has flushed.
struct credit {
  /// Which of the sender's outputs this is.
  std::size_t output = 0;
  std::uint64_t sequence = 0;
};

} // namespace tailrace
