#include "actors/pipeline.hpp"
#include "state/row_spool.hpp"

#include <spdlog/spdlog.h>

namespace tailrace {
namespace {

class source_reader {
public:
  source_reader(pipeline shared, reader_actor self, const reader_setup& setup)
      : shared_(std::move(shared)), self_(std::move(self)), writers_(setup.writers) {}

  void on(const read_chunk& order) {
    const auto& task = order.task;
    if (!session_)
      session_ = shared_.source().source->open_snapshot(shared_.stop);
    if (!session_->sees(order.opened, order.latest)) {
      // A commit is usually visible within a millisecond, but may wait for a replica.
      delay_ = std::min(delay_ + std::chrono::milliseconds{1}, max_delay);
      post_after(delay_, order.merger, open_window{task, self_});
      return;
    }
    delay_ = {};
    merger_ = order.merger;
    result_ = {.id = task.id, .reader = self_};
    pieces_.reset();
    try {
      auto content = task.table->key.empty() ? scan(task) : session_->read(task);
      result_.settled = session_->log_end();
      spdlog::debug("chunk of {}: {} rows", to_string(task.table->name),
                    content.rows ? content.rows->changes : 0);
      send(std::move(content), !writers_.empty() && task.keys.empty() && may_park(*task.table));
    } catch (const failure& reason) {
      if (reason.kind() == fault::passing)
        throw;
      post(merger_, copy_failed{task.table, task.round, reason, session_->log_end()});
    }
  }

  void on(const next_piece& order) {
    if (pieces_ && order.id == result_.id)
      send({pieces_->pop()}, false);
  }

  void on(const drop_chunk& order) { depot_.drop(order.id); }

  void on(rest_reader /*unused*/) {
    pieces_.reset();
    session_.reset();
  }

private:
  static constexpr std::chrono::milliseconds max_delay{50};

  /// Goes to disk first, so that the source's snapshot never waits for the sink.
  chunk_rows scan(const chunk& task) {
    pieces_ = std::make_unique<row_spool>(task.table);
    result_.high = session_->scan(task.table, task.limit,
                                  [this](const batch_ref& rows) { pieces_->push(*rows); });
    return {pieces_->pop()};
  }

  void send(chunk_rows content, bool parks) {
    auto result = result_;
    if (auto& rows = content.rows; !rows) {
      pieces_.reset();
    } else {
      result.rows = rows->changes;
      result.bytes = rows->bytes.size();
      if (parks) {
        result.parked = {shared_.source_index, result.id, rows->footprint(), writers_};
        depot_.park(result.id, std::exchange(rows, nullptr));
      }
    }
    result.content = std::move(content);
    post(merger_, std::move(result));
  }

  pipeline shared_;
  reader_actor self_;
  std::vector<std::size_t> writers_;
  chunk_depot& depot_ = shared_.depots->at(shared_.source_index);
  std::unique_ptr<snapshot_session> session_;
  std::chrono::milliseconds delay_{};

  // The last chunk.
  merger_actor merger_;
  chunk_read result_;
  std::unique_ptr<row_spool> pieces_;
};

} // namespace

reader_actor spawn_source_reader(const pipeline& shared, const reader_setup& setup) {
  return shared.spawn<reader_actor, source_reader>(setup);
}

} // namespace tailrace
