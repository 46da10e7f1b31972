#include "connectors/mysql/snapshot/session.hpp"

#include "connectors/cancellation.hpp"
#include "connectors/mysql/snapshot/chunk_planner.hpp"
#include "connectors/mysql/snapshot/key_order.hpp"
#include "connectors/mysql/snapshot/key_sql.hpp"
#include "connectors/mysql/snapshot/low_mark.hpp"
#include "connectors/mysql/snapshot/row_cursor.hpp"
#include "connectors/mysql/source_server.hpp"
#include "connectors/mysql/sql_text.hpp"

#include <set>

namespace tailrace::mysql {
namespace {

std::uint64_t number_or_zero(const std::string& text) {
  return std::strtoull(text.c_str(), nullptr, 10);
}

class mysql_snapshot final : public snapshot_session {
public:
  mysql_snapshot(snapshot_setup setup, std::stop_token stop)
      : setup_(std::move(setup)), stop_(std::move(stop)),
        session_(setup_.server, stop_, [this](connection& fresh) { set_up(fresh); }) {}

  std::vector<table_size> estimate(std::span<const table_ref> tables) override {
    std::map<std::string, std::vector<std::string>> names_in;
    for (const auto& table : tables)
      names_in[table->name.database].push_back(text_literal(table->name.table));
    std::map<table_name, table_size> found;
    for (const auto& [database, names] : names_in)
      for (const auto& row : session_.query(
               fmt::format("SELECT table_name, table_rows, table_rows * avg_row_length FROM "
                           "information_schema.tables WHERE table_schema = {} AND table_name IN "
                           "({})",
                           text_literal(database), fmt::join(names, ", ")),
               "estimate the size of tables in " + database))
        found[{database, row[0]}] = {number_or_zero(row[1]), number_or_zero(row[2])};
    std::vector<table_size> sizes;
    for (const auto& table : tables)
      sizes.push_back(found[table->name]);
    return sizes;
  }

  std::optional<row_key> split_point(const table_ref& table, const key_range& range,
                                     std::size_t rows) override {
    if (table->key.empty())
      return std::nullopt;
    return session_.use(
        [&](connection& session) { return planner_.split_point(session, table, range, rows); });
  }

  bool sees(const stream_mark& passed, const stream_mark& latest) override {
    // The reader asks again, so it waits with no chunk open.
    if (setup_.limiter != nullptr && setup_.limiter->delay().count() > 0)
      return false;
    return !setup_.has_log || low_mark_.has_seen(passed) || session_.use([&](connection& session) {
      return low_mark_.sees(session, *server_, passed, latest);
    });
  }

  chunk_rows read(const chunk& task) override {
    const auto& table = *task.table;
    if (!task.keys.empty())
      return select(task, lookup_clauses(table, task.keys));
    const auto& condition = selection_of(task.table).condition;
    if (condition.empty())
      return select(task, scan_clauses(table, task.range));
    // A LIMIT counts only the rows that pass, so here it is the range that bounds the work.
    const auto early_end = session_.use([&](connection& session) {
      return bound_range(session, task.table, task.range, 2 * task.limit.rows);
    });
    const key_range range{task.range.after, early_end ? early_end : task.range.through};
    auto content = select(task, filtered_clauses(table, range, condition));
    if (!content.cut_at)
      content.cut_at = early_end;
    return content;
  }

  log_offset scan(const table_ref& table, chunk_limit limit,
                  const std::function<void(const batch_ref&)>& consume) override {
    // Rows that were consumed cannot be taken back, so only the first step is ever repeated.
    session_.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "start a snapshot");
    try {
      auto& session = session_.get();
      // Behind a link that has died in silence, the transaction would keep the table from DDL.
      session.query(fmt::format("SET wait_timeout = {}", silence_seconds()), "start a snapshot");
      session.query("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY", "start a snapshot");
      auto high = end_of_log(session);
      const auto& wanted = selection_of(table);
      row_cursor cursor{session, table,
                        fmt::format("FROM {} WHERE {}", backticked(table->name),
                                    wanted.condition.empty() ? "TRUE" : wanted.condition),
                        wanted.columns,
                        setup_.marks_json ? json_reading::marked : json_reading::as_text};
      for (bool has_more = true; has_more;) {
        batch_builder rows;
        while (has_more && rows.changes() < limit.rows && rows.size() < limit.bytes)
          has_more = cursor.next(rows);
        if (setup_.limiter != nullptr) {
          setup_.limiter->pay(rows.changes());
          pause_for(setup_.limiter->delay(), stop_);
        }
        if (const auto piece = setup_.settle(rows.finish()))
          consume(piece);
      }
      // The server may have hung up while the last rows were taken slowly; `use` gets over that.
      session_.use([](connection& open) {
        open.query("COMMIT", "end a snapshot");
        open.query("SET wait_timeout = DEFAULT", "end a snapshot");
      });
      // Other engines have no snapshots: they show what there was when the read began.
      return table->definition.find("ENGINE=InnoDB") == std::string::npos ? log_end() : high;
    } catch (...) {
      session_.reset();
      throw;
    }
  }

  log_offset log_end() override {
    return session_.use([this](connection& session) { return end_of_log(session); });
  }

  std::vector<std::size_t> place(const table_schema& table, std::span<const row_key> keys,
                                 std::span<const row_key> bounds) override {
    return place_keys(session_, table, keys, bounds);
  }

private:
  /// After this many rows, a chunk's size is guessed and reserved.
  static constexpr std::size_t sample_rows = 64;

  /// What is read of one version of a table.
  struct selection {
    table_ref table;
    std::vector<bool> columns;
    std::string condition;
  };

  const selection& selection_of(const table_ref& table) {
    if (selection_.table != table)
      selection_ = {table, setup_.columns_of ? setup_.columns_of(*table) : std::vector<bool>{},
                    setup_.condition_of ? setup_.condition_of(*table) : ""};
    return selection_;
  }

  /// Reads the rows that `clauses` lead to, as far as the task's limit.
  chunk_rows select(const chunk& task, std::string_view clauses) {
    const auto& table = task.table;
    const auto limit = task.limit;
    const auto json = !setup_.marks_json                   ? json_reading::as_text
                      : marked_tables_.contains(table->id) ? json_reading::marked
                                                           : json_reading::watchful;
    bool is_abandoned = false;
    bool needs_marks = false;
    auto chunk = session_.use([&](connection& session) {
      // One more row than is kept tells whether the range goes on.
      row_cursor cursor{session, table, fmt::format("{} LIMIT {}", clauses, limit.rows + 1),
                        selection_of(table).columns, json};
      batch_builder rows;
      std::size_t last_row = 0;
      bool has_more = true;
      while (has_more && rows.changes() < limit.rows && rows.size() < limit.bytes) {
        const auto start = rows.size();
        has_more = cursor.next(rows);
        last_row = has_more ? start : last_row;
        if (rows.changes() == sample_rows && has_more)
          rows.reserve(std::min(rows.size() / sample_rows * limit.rows / 8 * 9, limit.bytes));
      }
      needs_marks = cursor.needs_marks();
      if (has_more && rows.changes() < limit.rows) {
        // Hanging up is cheaper than receiving the rest of many large rows.
        session.interrupt();
        is_abandoned = true;
      } else if (batch_builder beyond; has_more) {
        has_more = cursor.next(beyond);
      }
      auto cut_at = has_more ? std::optional{key_of(*table, rows.row_at(last_row))} : std::nullopt;
      return chunk_rows{setup_.settle(rows.finish()), std::move(cut_at)};
    });
    if (is_abandoned)
      session_.reset();
    if (needs_marks) {
      marked_tables_.insert(table->id);
      return select(task, clauses);
    }
    if (setup_.limiter != nullptr && chunk.rows)
      setup_.limiter->pay(chunk.rows->changes);
    return chunk;
  }

  log_offset end_of_log(connection& session) const {
    return server_ ? server_->log_end(session).ordered() : log_offset{};
  }

  /// After so long without a reply, the job has given a connection up.
  [[nodiscard]] std::int64_t silence_seconds() const {
    return std::chrono::ceil<std::chrono::seconds>(setup_.server.network_timeout).count();
  }

  void set_up(connection& fresh) {
    if (setup_.has_log) {
      auto server = source_server::probe(fresh);
      if (server_ && server_->identity != server.identity)
        throw failure{fault::passing, "another server answers at {}", fresh.address()};
      server_ = std::move(server);
      low_mark_ = {};
    }
    set_up_for_cursors(fresh);
    fresh.query("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "set up the session");
    // Otherwise each retry behind a waiting ALTER would leave a session on the server.
    fresh.query(fmt::format("SET lock_wait_timeout = {}", silence_seconds()), "set up the session");
  }

  snapshot_setup setup_;
  std::stop_token stop_;
  lazy_connection session_;
  /// Unset without a log.
  std::optional<source_server> server_;
  chunk_planner planner_;
  low_mark low_mark_;
  selection selection_;
  /// Those in whose JSON documents some string has looked like another scalar.
  std::set<table_id> marked_tables_;
};

} // namespace

std::unique_ptr<snapshot_session> open_snapshot_session(snapshot_setup setup,
                                                        std::stop_token stop) {
  return std::make_unique<mysql_snapshot>(std::move(setup), std::move(stop));
}

} // namespace tailrace::mysql
