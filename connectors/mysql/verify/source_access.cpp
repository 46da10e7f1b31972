#include "connectors/mysql/check/account_grants.hpp"
#include "connectors/mysql/known_table_store.hpp"
#include "connectors/mysql/sql_text.hpp"
#include "connectors/mysql/table_address.hpp"
#include "connectors/mysql/table_survey.hpp"
#include "connectors/mysql/verify/access.hpp"
#include "connectors/mysql/verify/log_questions.hpp"
#include "connectors/mysql/verify/probe.hpp"

namespace tailrace::mysql {
namespace {

using table_lister = std::function<std::vector<table_schema>(const std::stop_token&)>;

class log_probe final : public source_probe, public mysql_probe {
public:
  log_probe(snapshot_setup setup, table_filter captures, std::stop_token stop)
      : mysql_probe(std::move(setup), stop), captures_(std::move(captures)),
        stop_(std::move(stop)) {}

  std::vector<table_schema> tables() override {
    auto survey = ask([this](connection& open, const source_server& server) {
      return table_survey{open, server, captures_, {}};
    });
    std::vector<table_schema> found;
    found.reserve(survey.found.size());
    for (auto& [name, table] : survey.found)
      found.push_back(std::move(table));
    return found;
  }

  log_offset log_end() override {
    return ask([](connection& open, const source_server& server) {
      return server.log_end(open).ordered();
    });
  }

  bool is_followed() override { return ask(has_log_reader); }

  void await_logged() override {
    ask([this](connection& open, const source_server& server) {
      await_logged_commits(open, server, stop_);
    });
  }

  std::optional<log_offset> position_in(const state_store& state, const std::string& id) override {
    const auto stored = state.get(id, "position");
    if (!stored)
      return std::nullopt;
    const auto position = log_position::deserialize(*stored);
    return ask([&](connection& /*open*/, const source_server& server) {
      return position.server == server.identity ? std::optional{position.next.ordered()}
                                                : std::nullopt;
    });
  }

  bool is_untouched_since(const table_schema& table, log_offset from) override {
    return session().use([&](connection& open) { return log_spares_table(open, table, from); });
  }

  bool may_hide_tables() override { return !grants().has_everywhere("SELECT"); }

  std::vector<table_name> captured_in(const state_store& state, const std::string& id) override {
    state_map stored;
    state.visit(id, {},
                [&](std::string_view name, std::string_view content) {
                  stored.emplace(name, content);
                  return true;
                },
                {});
    state_delta unused;
    const known_table_store known{stored, unused, captures_, false, 1};
    std::vector<table_name> names;
    for (const auto& [name, table] : known.live())
      if (captures_(name))
        names.push_back(name);
    return names;
  }

  std::string denial_of(const table_name& table) override {
    if (!captures_(table) || grants().has("SELECT", table))
      return {};
    return fmt::format("the source's account may not read it; run {}",
                       grants().remedy({{backticked(table), {"SELECT"}}}));
  }

private:
  const account_grants& grants() {
    return grants_ ? *grants_ : grants_.emplace(session().use(account_grants::of));
  }

  template <class Question>
  std::invoke_result_t<Question, connection&, const source_server&> ask(const Question& question) {
    return session().use([&](connection& open) {
      return question(open, server_ ? *server_ : server_.emplace(source_server::probe(open)));
    });
  }

  table_filter captures_;
  std::stop_token stop_;
  std::optional<source_server> server_;
  std::optional<account_grants> grants_;
};

class scan_probe final : public source_probe, public mysql_probe {
public:
  scan_probe(snapshot_setup setup, table_lister list, std::stop_token stop)
      : mysql_probe(std::move(setup), stop), list_(std::move(list)), stop_(std::move(stop)) {}

  std::vector<table_schema> tables() override { return list_(stop_); }
  log_offset log_end() override { return {}; }
  bool is_followed() override { return false; }
  void await_logged() override {}

  std::optional<log_offset> position_in(const state_store& /*state*/,
                                        const std::string& /*id*/) override {
    return log_offset{};
  }

  bool is_untouched_since(const table_schema& /*table*/, log_offset /*from*/) override {
    return true;
  }

private:
  table_lister list_;
  std::stop_token stop_;
};

class mysql_source_access final : public source_access {
public:
  using opener = std::function<std::unique_ptr<source_probe>(std::stop_token)>;

  mysql_source_access(properties about, opener open)
      : about_(std::move(about)), open_(std::move(open)) {}

  [[nodiscard]] properties describe() const override { return about_; }
  std::unique_ptr<source_probe> open(std::stop_token stop) override {
    return open_(std::move(stop));
  }

private:
  properties about_;
  opener open_;
};

std::vector<std::string> caveats_of(const source_config& config) {
  std::vector<std::string> caveats;
  if (config.startup != startup_mode::initial && config.startup != startup_mode::snapshot)
    caveats.emplace_back("the job starts without a snapshot, so older rows may be missing");
  if (config.at_restart != new_tables::copied || config.while_running != new_tables::copied)
    caveats.emplace_back("the job does not copy tables that are newer than it");
  if (config.log.skipped.inserts || config.log.skipped.updates)
    caveats.emplace_back("the job skips inserts or updates");
  if (!config.derives_cascades)
    caveats.emplace_back("the job leaves out what foreign keys do to child rows");
  return caveats;
}

} // namespace

std::shared_ptr<table_access> make_source_access(const source_config& config,
                                                 snapshot_setup setup) {
  return std::make_shared<mysql_source_access>(
      source_access::properties{.alters_values = config.demands.zero_dates != zero_date_rule::keep,
                                .skips_deletes = config.log.skipped.deletes,
                                .caveats = caveats_of(config)},
      [setup = std::move(setup), captures = config.captures](std::stop_token stop) {
        return std::make_unique<log_probe>(setup, captures, std::move(stop));
      });
}

std::shared_ptr<table_access> make_scan_access(snapshot_setup setup, zero_date_rule zero_dates,
                                               table_lister list) {
  return std::make_shared<mysql_source_access>(
      source_access::properties{.alters_values = zero_dates != zero_date_rule::keep},
      [setup = std::move(setup), list = std::move(list)](std::stop_token stop) {
        return std::make_unique<scan_probe>(setup, list, std::move(stop));
      });
}

} // namespace tailrace::mysql
