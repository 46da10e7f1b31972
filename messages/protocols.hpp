#pragma once

#include "messages/chunk.hpp"
#include "messages/failure.hpp"
#include "messages/flow.hpp"
#include "messages/wire.hpp"

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

namespace tailrace {

/// A typed actor that takes these messages. None has a reply; answers are messages too.
template <class... Messages>
using actor_of = caf::typed_actor<caf::reacts_to<Messages>...>;

/// An actor's note to itself to go on with its work, behind the messages that are waiting.
struct wake {};

// Along the edges of the graph.

using sender_actor = actor_of<credit>;

/// Where one of an actor's edges comes from.
struct input_port {
  sender_actor sender;
  /// The sender's output to the first of the node's actors; those to the others follow it.
  std::size_t first_output = 0;
  /// A place in the node's inputs.
  std::size_t input = 0;
};

/// Take deliveries from these.
struct connect_inputs {
  std::vector<input_port> ports;
};

using receiver_actor = actor_of<connect_inputs, delivery>;

/// The checkpoint is stored.
struct commit_checkpoint {
  checkpoint_id id = 0;
};

// To the fetcher.

struct connect_fetcher;

/// Put a barrier into the stream.
struct start_checkpoint {
  checkpoint_id id = 0;
  bool last = false;
  /// Wait for the end of the current transaction.
  bool at_boundary = false;
  std::vector<table_id> copy_again;
};

/// The sinks are ready for rows: at the start, and after each schema change. Writers get it too.
struct resume_stream {};

using fetcher_actor = actor_of<connect_fetcher, wake, credit, start_checkpoint, resume_stream>;

// To a reader.

struct read_chunk;

/// Send the next piece of a table without a key.
struct next_piece {
  chunk_id id = 0;
};

/// The chunk's parked rows are void.
struct drop_chunk {
  chunk_id id = 0;
};

/// There is nothing more to read for now, so give up the connection.
struct rest_reader {};

using reader_actor = actor_of<read_chunk, next_piece, drop_chunk, rest_reader>;

// To a merger.

/// Start collecting the changes to a chunk's range, then tell `reader`. A reader that cannot yet
/// see the window's start sends this again, to get a newer mark.
struct open_window {
  chunk task;
  reader_actor reader;
};

/// A chunk as it was read, or a piece of a table without a key. An empty piece is the last.
struct chunk_read {
  chunk_id id = 0;
  chunk_rows content;
  /// For a table without a key: the read saw no change that is logged after this.
  log_offset high;
  /// Taken after the read, so all that it saw, and any DDL that met it, is logged before this.
  log_offset settled;
  reader_actor reader;
  /// If set, `content` has no rows.
  std::optional<parked_rows> parked;
  /// Of the rows, wherever they are.
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// Planning or reading failed. That ends the job, unless the log changes the table before `high`.
struct copy_failed {
  table_ref table;
  copy_round round = 0;
  failure reason{fault::permanent, ""};
  log_offset high;
};

using merger_actor = actor_of<delivery, credit, open_window, chunk_read, copy_failed>;

/// The chunk's window has been open since `opened`; read it once that much is visible.
struct read_chunk {
  chunk task;
  stream_mark opened;
  stream_mark latest;
  merger_actor merger;
};

/// Stream into these.
struct connect_fetcher {
  std::vector<merger_actor> mergers;
};

// To the assigner.

/// These ranges are all that is to be copied of the table.
struct copy_ranges {
  table_ref table;
  copy_round round = 0;
  std::vector<key_range> ranges;
  merger_actor merger;
};

/// Have this chunk of listed keys read, ahead of any range.
struct copy_keys {
  chunk task;
  merger_actor merger;
};

/// A reader has sent this much of a chunk, which tells how large the table's rows are.
struct reader_done {
  chunk_id id = 0;
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// The chunk's memory is free. `rest` is the part of its range that is still to be copied.
struct chunk_done {
  chunk_id id = 0;
  std::optional<key_range> rest;
  /// The range changed too much while it was read.
  bool overflowed = false;
};

using assigner_actor = actor_of<copy_ranges, copy_keys, reader_done, chunk_done, wake>;

// To a stage of operators, and to its side workers.

using stage_actor = actor_of<connect_inputs, delivery, credit, commit_checkpoint, wake>;

struct side_task {
  std::function<void()> run;
};

using task_actor = actor_of<side_task>;

// To a writer.

/// See `sink_session::recover`.
struct recover_sink {
  state_map state;
};

/// See `sink_session::follow`.
struct follow_sink {
  state_map state;
};

struct plan_change {
  schema_change change;
};

struct apply_intent {
  std::string intent;
};

using writer_actor = actor_of<connect_inputs, recover_sink, follow_sink, plan_change, apply_intent,
                              commit_checkpoint, resume_stream, delivery, wake>;

// To the coordinator. Sources and sinks are known by their places in the graph.

struct stream_opened {
  std::size_t source = 0;
  std::vector<table_ref> tables;
  std::string instance;
  /// The source has none of the tables that were to be copied again.
  bool misses_resnapshot = false;
};

struct sink_recovered {
  std::size_t sink = 0;
  std::string instance;
};

/// The fetcher has a schema change for a barrier to carry, or an operator much state to store.
struct needs_checkpoint {};

/// The stream cannot go on, but what it has delivered can be checkpointed.
struct stream_ended {
  failure reason{fault::permanent, ""};
};

struct merger_progress {
  std::size_t source = 0;
  std::size_t merger = 0;
  /// Tables that are not yet copied.
  std::size_t tables_left = 0;
  /// It has passed on all that the source had when the stream was opened.
  bool has_caught_up = false;

  bool operator==(const merger_progress&) const = default;
};

/// See `row_operator::is_behind`.
struct stage_progress {
  std::size_t stage = 0;
  bool is_behind = false;
};

/// An actor has passed the barrier, and this is what changed in its state.
struct barrier_passed {
  checkpoint_delta changes;
  std::vector<sealed_state> keyed;
  /// Some of a merger's tables are not yet copied, or a stage is behind.
  bool is_copying = false;
  /// See `operator_context::copy_again`.
  std::vector<table_id> copy_again;
  /// From a fetcher or a writer: the barrier as it has it.
  barrier_ref marker;
  std::optional<std::size_t> source;
  std::optional<std::size_t> sink;
};

/// A writer's answer to `follow_sink`, `plan_change`, `commit_checkpoint` or `apply_intent`.
struct writer_done {
  std::size_t sink = 0;
  /// See `sink_session::plan`.
  std::string intent;
  state_delta state;
  /// See `sink_session::apply`.
  std::vector<table_id> copy_again;
};

/// An actor has ended with this.
struct actor_failed {
  failure reason{fault::permanent, ""};
  /// A node of the cluster is gone or out of reach, which says nothing about the job.
  bool is_node_loss = false;
};

/// Where the actors of one run report.
using supervisor_actor =
    actor_of<stream_opened, sink_recovered, needs_checkpoint, stream_ended, merger_progress,
             stage_progress, barrier_passed, writer_done, actor_failed>;

/// Calls `EACH` with the messages that cross nodes. A source's fetcher, mergers and assigner
/// stand together.
#define TAILRACE_PIPELINE_MESSAGES(EACH)                                                           \
  EACH(credit)                                                                                     \
  EACH(delivery)                                                                                   \
  EACH(connect_inputs)                                                                             \
  EACH(commit_checkpoint)                                                                          \
  EACH(read_chunk)                                                                                 \
  EACH(next_piece)                                                                                 \
  EACH(drop_chunk)                                                                                 \
  EACH(rest_reader)                                                                                \
  EACH(open_window)                                                                                \
  EACH(chunk_read)                                                                                 \
  EACH(copy_failed)                                                                                \
  EACH(connect_fetcher)                                                                            \
  EACH(start_checkpoint)                                                                           \
  EACH(resume_stream)                                                                              \
  EACH(recover_sink)                                                                               \
  EACH(follow_sink)                                                                                \
  EACH(plan_change)                                                                                \
  EACH(apply_intent)                                                                               \
  EACH(stream_opened)                                                                              \
  EACH(sink_recovered)                                                                             \
  EACH(needs_checkpoint)                                                                           \
  EACH(stream_ended)                                                                               \
  EACH(merger_progress)                                                                            \
  EACH(stage_progress)                                                                             \
  EACH(barrier_passed)                                                                             \
  EACH(writer_done)                                                                                \
  EACH(actor_failed)

TAILRACE_PIPELINE_MESSAGES(TAILRACE_DECLARE_WIRE_FORM)

} // namespace tailrace

// These stay within one process.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tailrace::wake)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tailrace::copy_ranges)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tailrace::reader_done)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tailrace::chunk_done)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tailrace::side_task)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tailrace::copy_keys)
