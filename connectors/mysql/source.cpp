#include "connectors/mysql/binlog_stream.hpp"
#include "connectors/mysql/check/checks.hpp"
#include "connectors/mysql/condition_sql.hpp"
#include "connectors/mysql/server_zone.hpp"
#include "connectors/mysql/snapshot/session.hpp"
#include "connectors/mysql/verify/access.hpp"

#include <mutex>

namespace tailrace::mysql {
namespace {

class mysql_source final : public source {
public:
  explicit mysql_source(source_config config) : config_(std::move(config)) {
    if (config_.rate_limit) {
      limiter_ = std::make_unique<rate_limiter>(*config_.rate_limit);
      config_.chunk_rows = std::min(config_.chunk_rows, limiter_->portion());
    }
  }

  [[nodiscard]] properties describe() const override {
    return {.chunk_rows = config_.chunk_rows,
            .max_readers = config_.pool_size,
            .bounded = config_.startup == startup_mode::snapshot,
            .spans_processes = !limiter_};
  }

  std::unique_ptr<change_stream> open_stream(const stream_request& request) override {
    return open_binlog_stream(config_, limiter_.get(), figures_, request);
  }

  void measure(connector_figures& figures) const override { figures_.add_to(figures); }

  std::unique_ptr<snapshot_session> open_snapshot(std::stop_token stop) override {
    auto setup = reading();
    setup.marks_json = config_.log.marks_json;
    return open_snapshot_session(std::move(setup), std::move(stop));
  }

  std::vector<table_ref> check(const source_check& job, findings& found) override {
    return check_source(config_, job, found);
  }

  std::shared_ptr<table_access> access() override { return make_source_access(config_, reading()); }

  zone_ref server_zone(const std::stop_token& stop) override {
    const std::scoped_lock lock{mutex_};
    if (!zone_) {
      connection session{config_.server, stop};
      zone_ = ask_server_zone(session);
    }
    return zone_;
  }

private:
  [[nodiscard]] snapshot_setup reading() const {
    return {.server = config_.server,
            .limiter = limiter_.get(),
            .columns_of = std::bind_front(&table_demands::columns_of, config_.demands),
            .condition_of =
                [demands = config_.demands](const table_schema& table) {
                  return condition_sql(table, demands.condition_of(table));
                },
            .settle = std::bind_front(&table_demands::settle_copied, config_.demands)};
  }

  source_config config_;
  std::unique_ptr<rate_limiter> limiter_;
  stream_figures figures_;
  std::mutex mutex_;
  zone_ref zone_;
};

} // namespace

std::shared_ptr<source> make_source(source_config config) {
  return std::make_shared<mysql_source>(std::move(config));
}

} // namespace tailrace::mysql
