#include "connectors/single_table_stream.hpp"

#include "messages/schema_json.hpp"

#include <utility>

namespace tailrace {
namespace {

constexpr auto table_key = "table";

class empty_snapshot final : public snapshot_session {
public:
  std::optional<row_key> split_point(const table_ref& /*table*/, const key_range& /*range*/,
                                     std::size_t /*rows*/) override {
    return std::nullopt;
  }

  bool sees(const stream_mark& /*passed*/, const stream_mark& /*latest*/) override { return true; }
  chunk_rows read(const chunk& /*task*/) override { return {}; }
  log_offset log_end() override { return {}; }

  log_offset scan(const table_ref& /*table*/, chunk_limit /*limit*/,
                  const std::function<void(const batch_ref&)>& /*consume*/) override {
    return {};
  }

  std::vector<std::size_t> place(const table_schema& /*table*/, std::span<const row_key> keys,
                                 std::span<const row_key> /*bounds*/) override {
    return std::vector<std::size_t>(keys.size());
  }
};

} // namespace

single_table_stream::single_table_stream(table_schema declared, const stream_request& request) {
  declared.id = request.first_table_id;
  if (const auto stored = request.restored.find(table_key); stored != request.restored.end()) {
    restored_ = std::make_shared<const table_schema>(table_from_json(stored->second));
    declared.id = restored_->id;
    is_announced_ = to_json(declared) == stored->second;
    declared.id += is_announced_ ? 0 : 1;
  }
  table_ = std::make_shared<const table_schema>(std::move(declared));
}

std::vector<table_ref> single_table_stream::restored_tables() const {
  return restored_ ? std::vector{is_announced_ ? table_ : restored_} : std::vector<table_ref>{};
}

std::optional<stream_step> single_table_stream::poll() {
  if (std::exchange(is_announced_, true))
    return next_step();
  store(table_key, to_json(*table_));
  schema_change change;
  if (restored_)
    change.tables.push_back({.what = table_change::action::dropped, .before = restored_});
  change.tables.push_back({.what = table_change::action::created, .after = table_});
  return stream_step{.change = std::move(change)};
}

state_delta single_table_stream::save() {
  return std::exchange(unsaved_, {});
}

std::unique_ptr<snapshot_session> make_empty_snapshot() {
  return std::make_unique<empty_snapshot>();
}

} // namespace tailrace
