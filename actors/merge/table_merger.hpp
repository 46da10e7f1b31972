#pragma once

#include "messages/flow.hpp"
#include "state/copy_ledger.hpp"

namespace tailrace {

/// What merging needs from the world around it. Nothing here calls back.
class merge_port {
public:
  virtual ~merge_port() = default;

  /// Does `snapshot_session::place`.
  virtual std::vector<std::size_t> place(const table_schema& table, std::span<const row_key> keys,
                                         std::span<const row_key> bounds) = 0;

  /// Has these ranges read, instead of any that were asked for before.
  virtual void request_ranges(const table_ref& table, copy_round round,
                              std::vector<key_range> ranges) = 0;
  virtual void request_keys(chunk task) = 0;

  /// Tells whether something that the stream does not show may have changed `rows`, the content
  /// of a chunk, since its window opened.
  virtual bool is_outdated(chunk_id /*id*/, const batch_ref& /*rows*/) { return false; }

  /// Sends changes or a chunk downstream, in order with the stream.
  virtual void emit(payload content) = 0;

  /// Tells whether something emitted has yet to leave.
  [[nodiscard]] virtual bool is_blocked() const = 0;

  // These two take effect when all that was emitted before them has left.

  virtual void request_piece(chunk_id id) = 0;
  virtual void release(chunk_id id, std::optional<key_range> rest, bool overflowed) = 0;
};

/// What becomes of a change.
enum class verdict : std::uint8_t {
  pass,
  drop,
  /// Pass it as "remove if present".
  purge,
  /// Pass it as a plain insert or removal, whatever becomes of an update's other image.
  pass_alone,
  /// Pass an update's second image as an insert that takes the place of whatever was delivered.
  overwrite,
  /// As `pass` and `purge`, for a removal whose image is not what was delivered, but for its key.
  pass_by_key,
  purge_by_key,
};

struct held_chunk {
  chunk_rows content;
  /// See `chunk_read`.
  log_offset high;
  log_offset settled;
  std::optional<parked_rows> parked;
};

/// Joins one table's chunks with its changes, for as long as it has any chunks to wait for.
class table_merger {
public:
  virtual ~table_merger() = default;

  /// Asks for its chunks. Those of other rounds must not reach it.
  virtual void begin(copy_round round) = 0;

  /// `changes` come right after `from` in the stream.
  virtual std::vector<verdict> judge(std::span<const row_view> changes,
                                     const stream_mark& from) = 0;

  /// Starts a chunk's window. @pre The stream is at a boundary.
  virtual void open(const chunk& task) = 0;

  virtual void hold(chunk_id id, held_chunk read) = 0;

  /// Emits what may leave at `now`. Returns the chunks that it has released.
  virtual std::vector<chunk_id> advance(const stream_mark& now) = 0;

  [[nodiscard]] virtual const copy_ledger& ledger() const = 0;
};

} // namespace tailrace
