#include "connectors/mysql/binlog_stream.hpp"

#include "connectors/cancellation.hpp"
#include "connectors/connector_figures.hpp"
#include "connectors/mysql/binlog/delivery_filter.hpp"
#include "connectors/mysql/binlog/transaction_reader.hpp"
#include "connectors/mysql/mariadb_xa.hpp"
#include "connectors/mysql/member_labels.hpp"
#include "connectors/mysql/named_table.hpp"
#include "connectors/mysql/past_position.hpp"
#include "connectors/mysql/past_tables.hpp"
#include "connectors/mysql/start_position.hpp"
#include "connectors/mysql/table_survey.hpp"

#include <spdlog/spdlog.h>

namespace tailrace::mysql {
namespace {

constexpr auto position_key = "position";

std::size_t decoder_threads(const source_config& config) {
  // The pump and the fetcher keep two cores busy by themselves.
  const std::size_t cores = std::thread::hardware_concurrency();
  return config.decoder_threads.value_or(cores > 2 ? std::min<std::size_t>(cores - 1, 4) : 0);
}

failure lacks_columns(const row_batch& rows) {
  auto row = rows.begin();
  while ((*row).header().extent == row_extent::whole)
    ++row;
  return failure{fault::permanent, "the binlog has only part of a row of {}",
                 to_string(rows.table_of(*row)->name)}
      .cause("the sink shows whole rows")
      .remedy(
          "set binlog_row_image = 'FULL' and binlog_row_value_options = '' on the source and in "
          "its clients, then run with --resnapshot for that table");
}

/// Which tables a plain name stands for must be known before any is captured.
table_catalog open_catalog(const source_config& config, const source_server& server,
                           lazy_connection& session, const stream_request& request) {
  settle_spellings(config.demands.scans, session.get());
  return {config, server, session, request};
}

/// Reads ahead of what it has delivered, but never past a change of the catalog. So the stored
/// state is always that of the last step, and a lost connection resumes from there.
class binlog_stream final : public change_stream {
public:
  binlog_stream(const source_config& config, rate_limiter* limiter, stream_figures& figures,
                const stream_request& request)
      : config_(config), limiter_(limiter), figures_(figures), wake_(request.wake),
        stop_(request.stop), needs_full_rows_(request.needs_full_rows),
        session_(config.server, stop_), server_(source_server::probe(session_.get())),
        instance_(instance_of(session_.get())),
        catalog_(open_catalog(config, server_, session_, request)),
        restored_tables_(catalog_.tables()),
        server_id_(config.server_id.value_or(random_server_id())),
        is_first_start_(!request.restored.contains(position_key)),
        decoded_(decoder_threads(config), config.log.unreadable, wake_) {
    figures_.log_retention = server_.log_retention;
    // With every table to be copied again, the log so far is not needed, and may have a gap.
    if (is_first_start_ || (request.resnapshot && restored_tables_.empty())) {
      position_ = current_position(session_.get(), server_, stop_);
      catalog_.start_afresh();
    } else {
      stored_position_ = position_ = log_position::deserialize(request.restored.at(position_key));
      if (catalog_.has_shrunk() && !position_.begun.empty())
        throw failure{fault::permanent, "cannot leave out or copy again only some tables now"}
            .cause("the job stopped inside a transaction")
            .remedy("first run it as it was, with --until-caught-up, or use --resnapshot for all "
                    "of its tables");
    }
    if (catalog_.survey() == 0 && is_first_start_ && config.demands.scans.empty())
      throw no_table_matches(session_.get(), nullptr).remedy("{}", remedy_for_no_match(nullptr));
    for (const auto& each : unmatched_items(session_.get(), config.table_list))
      spdlog::warn("{}", each.what());
    if (is_first_start_)
      require_scanned_tables();
    if (is_first_start_ && starts_in_past(config.startup))
      start_in_past();
    if (server_.is_mariadb && stored_position_.server != server_.identity) {
      xa_commits_.note_present();
      while (!xa_commits_.have_ended()) {
      }
    }
    open_dump(resumable(session_.get()));
  }

  [[nodiscard]] std::vector<table_ref> restored_tables() const override { return restored_tables_; }

  [[nodiscard]] std::string instance() const override { return instance_; }

  std::optional<stream_step> poll() override {
    if (opening_) {
      is_first_start_ = false;
      return std::exchange(opening_, std::nullopt);
    }
    for (int round = 0; round < max_rounds && is_within_rate(); ++round) {
      if (!next_)
        next_ = decoded_.pop();
      if (next_) {
        xa_commits_.note(std::exchange(next_->piece.xa_commits, {}));
        if (!xa_commits_.have_ended())
          break;
        return deliver(std::exchange(next_, std::nullopt).value());
      }
      if (interruption_ && decoded_.empty())
        recover();
      else if (!read_ahead())
        return std::nullopt;
    }
    wake_();
    return std::nullopt;
  }

  state_delta save() override {
    // Until its tables are known, a first start has nothing to resume.
    if (is_first_start_)
      return {};
    auto changes = catalog_.take_changes();
    if (std::exchange(stored_position_, position_) != position_)
      changes[position_key] = position_.serialize();
    return changes;
  }

private:
  /// Lets the caller answer its messages while a long stretch of the log yields no step.
  static constexpr int max_rounds = 64;

  static constexpr std::chrono::milliseconds max_pause{20};

  /// Waits a little if the rate limit asks for it, and tells whether that was enough.
  bool is_within_rate() {
    if (limiter_ == nullptr)
      return true;
    const auto delay = limiter_->delay();
    if (delay.count() > 0)
      pause_for(std::min(delay, max_pause), stop_);
    return delay <= max_pause;
  }

  void require_scanned_tables() {
    const auto& found = catalog_.pending_survey().found;
    for (const auto& scan : config_.demands.scans)
      if (std::ranges::none_of(found, [&](const auto& each) { return scan.selects(each.first); }))
        throw no_table_matches(session_.get(), &scan).remedy("{}", remedy_for_no_match(&scan));
  }

  dump_request request_from(log_point start) {
    return {config_.server,
            server_id_,
            config_.heartbeat_interval,
            std::move(start),
            session_.use(
                [this](connection& session) { return server_.reported_end(session).ordered(); }),
            config_.log,
            server_.is_polardbx};
  }

  log_position resumable(connection& session) const {
    return resumable_position(session, server_, config_.log, position_);
  }

  void start_in_past() {
    position_ = past_position(config_, session_.get(), server_, request_from({}), stop_);
    const auto& start = position_.next;
    spdlog::info("starting at {}:{}", start.file, start.offset);
    opening_ = {.mark = {.offset = start.ordered(), .executed = start.executed},
                .change = adopt_unchanged_tables(catalog_, request_from(start), stop_)};
  }

  void open_dump(const log_position& from) {
    pump_.reset();
    dump_start_ = from.undecided.value_or(from.next);
    const auto request = request_from(dump_start_);
    filter_ = {};
    reader_.emplace(catalog_, config_.log, log_progress{from, request.known_end, anonymous_},
                    transaction_reader::habits{server_.may_log_rollbacks(), limiter_ != nullptr,
                                               server_.is_mariadb});
    pump_.emplace(request, wake_, stop_);
  }

  /// Moves one piece to the decoders, or one block to the reader. Tells whether it could.
  bool read_ahead() {
    if (interruption_ || awaits_catalog_ || decoded_.full())
      return false;
    try {
      if (auto piece = reader_->next()) {
        awaits_catalog_ = piece->statement || ends_survey(piece->mark);
        decoded_.push(std::move(*piece));
        return true;
      }
      auto [events, ran_dry] = pump_->take();
      if (!events)
        return false;
      reader_->feed(std::move(events), ran_dry);
    } catch (...) {
      // What was read before the fault is delivered first.
      interruption_ = std::current_exception();
    }
    return true;
  }

  void recover() {
    try {
      std::rethrow_exception(std::exchange(interruption_, nullptr));
    } catch (const unseen_prepare&) {
      spdlog::info("searching the binlog for the rows of an XA transaction");
      open_dump(session_.use([this](connection& session) {
        return rewound_position(session, server_, resumable(session), dump_start_);
      }));
    } catch (const failure& error) {
      throw_if_stopped(stop_);
      if (error.kind() == fault::permanent || reconnects_++ > config_.server.connect_retries)
        throw;
      spdlog::warn("reconnecting: {}", error.what());
      ++figures_.reconnects;
      session_.reset();
      // Offsets from two servers cannot be compared, so the whole job must restart.
      if (source_server::probe(session_.get()).identity != server_.identity)
        throw failure{fault::passing, "another server answers at {}", session_.get().address()};
      try {
        open_dump(resumable(session_.get()));
      } catch (const gap_failure& gap) {
        // The job's next start copies its tables again.
        if (config_.log.copies_after_gap)
          throw failure{fault::passing, "{}", gap.what()};
        throw;
      }
    }
  }

  [[nodiscard]] bool ends_survey(const stream_mark& mark) const {
    const auto end = catalog_.next_change();
    return end && mark.at_boundary && mark.offset >= *end;
  }

  stream_step deliver(decoded_piece next) {
    auto& [piece, rows] = next;
    awaits_catalog_ = awaits_catalog_ && !decoded_.empty();
    reconnects_ = 0;
    filter_.trim(next, position_);
    rows =
        with_zero_dates(without_operations(rows, config_.log.skipped), config_.demands.zero_dates);
    if (config_.log.compacts_json)
      rows = with_compact_json(rows);
    if (rows && limiter_ != nullptr)
      limiter_->pay(rows->changes);
    if (rows && rows->has_partial_rows && needs_full_rows_)
      throw lacks_columns(*rows);
    if (rows)
      labels_.inspect(*rows, session_);
    stream_step step{.rows = catalog_.number_rows(rows), .mark = piece.mark};
    if (piece.statement)
      step.change = catalog_.apply(*piece.statement, piece.mark.offset);
    const bool is_surveyed = ends_survey(piece.mark);
    while (ends_survey(piece.mark))
      catalog_.conclude_survey(step.change,
                               !is_first_start_ || config_.startup != startup_mode::latest_offset);
    if (is_surveyed || piece.statement)
      reader_->forget_tables();
    if (is_surveyed && !catalog_.is_surveying()) {
      is_first_start_ = false;
      is_past_opening_ = true;
    }
    step.mark.is_past_opening = is_past_opening_;

    piece.position.server = server_.identity;
    position_ = std::move(piece.position);
    anonymous_ = piece.mark.anonymous;
    return step;
  }

  const source_config& config_;
  rate_limiter* limiter_;
  stream_figures& figures_;
  std::function<void()> wake_;
  std::stop_token stop_;
  bool needs_full_rows_;
  lazy_connection session_;
  source_server server_;
  std::string instance_;
  table_catalog catalog_;
  std::vector<table_ref> restored_tables_;
  std::uint32_t server_id_;
  bool is_first_start_;
  bool is_past_opening_ = false;
  /// The first step of a job that starts in the past.
  std::optional<stream_step> opening_;

  /// After the last step.
  log_position position_;
  std::uint64_t anonymous_ = 0;
  log_position stored_position_;

  log_point dump_start_;
  delivery_filter filter_;
  label_check labels_;
  unfinished_xa_commits xa_commits_{session_, std::bind_front(&binlog_stream::request_from, this),
                                    stop_};
  /// Decoded, and waiting for its XA commits to end.
  std::optional<decoded_piece> next_;
  std::size_t reconnects_ = 0;
  bool awaits_catalog_ = false;
  std::exception_ptr interruption_;
  std::optional<transaction_reader> reader_;
  decode_queue decoded_;
  std::optional<event_pump> pump_;
};

} // namespace

void stream_figures::add_to(connector_figures& figures) const {
  figures.retries += reconnects;
  if (const auto kept = log_retention.load(); kept.count() > 0)
    figures.log_retention = kept;
}

std::unique_ptr<change_stream> open_binlog_stream(const source_config& config,
                                                  rate_limiter* limiter, stream_figures& figures,
                                                  const stream_request& request) {
  try {
    return std::make_unique<binlog_stream>(config, limiter, figures, request);
  } catch (const gap_failure& gap) {
    if (!config.log.copies_after_gap || request.restored.empty())
      throw;
    spdlog::warn("copying all tables again, as debezium.snapshot.mode asks: {}", gap.what());
  }
  auto afresh = request;
  afresh.resnapshot = [](const table_name&) { return true; };
  return std::make_unique<binlog_stream>(config, limiter, figures, afresh);
}

} // namespace tailrace::mysql
