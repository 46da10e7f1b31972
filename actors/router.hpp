#pragma once

#include "actors/edge.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <span>

namespace tailrace {

/// Deals one ordered stream out to parallel writers so that the result is that of its order.
///
/// Changes go by key, so those that can affect each other share a writer. A chunk goes whole to
/// the least busy writer, which copies nothing and lets a target fill its pages in key order.
/// In return, a table has only its changes in flight, or only the chunks of one wave: the
/// stream waits for the credits of the other kind.
class router {
public:
  explicit router(std::vector<edge> writers);

  /// Sends changes, a chunk or a barrier if it may leave now, and tells whether it did.
  bool try_send(const payload& content);

  void acknowledge(const credit& returned);

  [[nodiscard]] std::size_t width() const { return writers_.size(); }

private:
  /// The wave of chunks (see `backfill::wave_of`); unset for changes.
  using traffic_kind = std::optional<copy_round>;

  struct sent_rows {
    std::uint64_t sequence = 0;
    std::vector<table_id> tables;
  };

  struct table_traffic {
    std::size_t batches = 0;
    traffic_kind kind;
  };

  bool try_send_changes(const batch_ref& rows);
  bool try_send_chunk(const payload& content);
  [[nodiscard]] bool must_wait(const table_schema& table, traffic_kind kind) const;
  /// Of those that can take the chunk.
  [[nodiscard]] std::size_t least_busy(const payload& content) const;
  void send(std::size_t writer, payload content, std::span<const table_ref> tables,
            traffic_kind kind);

  std::vector<edge> writers_;
  std::vector<std::deque<sent_rows>> unacknowledged_;
  boost::unordered_flat_map<table_id, table_traffic> traffic_;
};

} // namespace tailrace
