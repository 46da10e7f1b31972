#include "connectors/mysql/scan/source.hpp"

#include "connectors/announced_tables.hpp"
#include "connectors/mysql/condition_sql.hpp"
#include "connectors/mysql/member_labels.hpp"
#include "connectors/mysql/scan/announcement.hpp"
#include "connectors/mysql/server_zone.hpp"
#include "connectors/mysql/show_create.hpp"
#include "connectors/mysql/snapshot/session.hpp"
#include "connectors/mysql/sql_text.hpp"
#include "connectors/mysql/table_demands.hpp"
#include "connectors/mysql/verify/access.hpp"
#include "messages/batch_builder.hpp"

#include <mutex>

namespace tailrace::mysql {
namespace {

using condition_maker = std::function<std::string(const table_schema&)>;

/// Reads a table that has no key, as far as can be known, by one plain SELECT.
class plain_snapshot final : public snapshot_session {
public:
  plain_snapshot(std::shared_ptr<const scan_config> config, condition_maker condition_of,
                 std::stop_token stop)
      : config_(std::move(config)), condition_of_(std::move(condition_of)), stop_(std::move(stop)) {
  }

  log_offset scan(const table_ref& table, chunk_limit limit,
                  const std::function<void(const batch_ref&)>& consume) override {
    connection session{config_->address.server, stop_};
    const plain_table read{session, config_->address, config_->dialect, config_->columns};
    read.read(session, condition_of_(read.stored()), limit, [&](const batch_ref& piece) {
      if (piece->tables.front()->columns != table->columns)
        throw failure{fault::passing, "the columns of {} have changed", to_string(table->name)};
      batch_builder rows;
      rows.reserve(piece->bytes.size());
      for (const auto row : *piece)
        rows.add(table, row);
      consume(rows.finish());
    });
    return {};
  }

  bool sees(const stream_mark& /*passed*/, const stream_mark& /*latest*/) override { return true; }
  log_offset log_end() override { return {}; }

  std::optional<row_key> split_point(const table_ref& /*table*/, const key_range& /*range*/,
                                     std::size_t /*rows*/) override {
    return std::nullopt;
  }

  chunk_rows read(const chunk& /*task*/) override {
    invariant_broken("a table without a key has no chunks", std::source_location::current());
  }

  std::vector<std::size_t> place(const table_schema& /*table*/, std::span<const row_key> keys,
                                 std::span<const row_key> /*bounds*/) override {
    return std::vector<std::size_t>(keys.size());
  }

private:
  std::shared_ptr<const scan_config> config_;
  condition_maker condition_of_;
  std::stop_token stop_;
};

bool is_base_table(connection& session, const table_name& name) {
  return session.scalar(fmt::format("SELECT table_type FROM information_schema.tables WHERE "
                                    "table_schema = {} AND table_name = {}",
                                    text_literal(name.database), text_literal(name.table)),
                        "look for " + to_string(name)) == "BASE TABLE";
}

class scan_source final : public source {
public:
  explicit scan_source(scan_config config)
      : config_(std::make_shared<const scan_config>(std::move(config))),
        demands_{.scans = config_->demands, .zero_dates = config_->address.zero_dates},
        zone_(config_->address.server_zone) {}

  [[nodiscard]] properties describe() const override {
    const source_config defaults;
    return {.chunk_rows = defaults.chunk_rows, .max_readers = defaults.pool_size, .bounded = true};
  }

  std::unique_ptr<change_stream> open_stream(const stream_request& request) override {
    const auto& name = config_->address.table;
    connection session{config_->address.server, request.stop};
    // This also tells best what is wrong with a name.
    const plain_table plain{session, config_->address, config_->dialect, config_->columns};
    const bool is_mysql = config_->dialect == read_dialect::mysql;
    auto defined =
        is_mysql && is_base_table(session, name) ? show_create(session, name) : std::nullopt;
    is_plain_ = !defined;
    auto table = defined ? with_true_labels(session, std::move(*defined)) : *plain.form();
    table.foreign_keys.clear();
    return announce_table(std::move(table), is_mysql ? instance_of(session) : session.address(),
                          request);
  }

  zone_ref server_zone(const std::stop_token& stop) override {
    const std::scoped_lock lock{mutex_};
    if (!zone_) {
      connection session{config_->address.server, stop};
      zone_ = ask_server_zone(session);
    }
    return zone_;
  }

  std::vector<table_ref> check(const source_check& job, findings& /*found*/) override {
    return check_by_opening(*this, job);
  }

  std::unique_ptr<snapshot_session> open_snapshot(std::stop_token stop) override {
    if (is_plain_)
      return std::make_unique<plain_snapshot>(config_, reading().condition_of, std::move(stop));
    return open_snapshot_session(reading(), std::move(stop));
  }

  std::shared_ptr<table_access> access() override {
    return make_scan_access(reading(), demands_.zero_dates, [this](const std::stop_token& stop) {
      return std::vector{*open_stream({.stop = stop})->poll().value().change.tables.at(0).after};
    });
  }

private:
  [[nodiscard]] snapshot_setup reading() const {
    const auto condition_of = [this](const table_schema& table) {
      const auto wanted = config_->dialect == read_dialect::mysql
                              ? condition_sql(table, demands_.condition_of(table))
                              : "";
      return config_->bounds + (config_->bounds.empty() || wanted.empty() ? "" : " AND ") + wanted;
    };
    return {.server = config_->address.server,
            .columns_of = [this](const table_schema& table) { return demands_.columns_of(table); },
            .condition_of = condition_of,
            .settle = [this](const batch_ref& rows) { return demands_.settle_copied(rows); },
            .has_log = false};
  }

  std::shared_ptr<const scan_config> config_;
  table_demands demands_;
  /// Known once a stream is open.
  std::atomic<bool> is_plain_ = false;
  std::mutex mutex_;
  zone_ref zone_;
};

} // namespace

std::shared_ptr<source> make_scan_source(scan_config config) {
  return std::make_shared<scan_source>(std::move(config));
}

} // namespace tailrace::mysql
