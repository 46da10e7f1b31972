#pragma once

#include "actors/operators/row_operator.hpp"
#include "actors/routing/row_fitter.hpp"
#include "actors/routing/shard_guard.hpp"

#include <unordered_map>

namespace tailrace::routing {

/// Stands between a reshaping operator and its context. It takes rows in the form that their
/// source table gives them, and passes them on in that of their output table.
class outlet final : public operator_context {
public:
  struct passage {
    table_name source;
    row_fitter fitter;
    /// Set if other source tables can have the same keys.
    std::optional<shard_guard::shard> shard;
    /// The places of key columns in which a NULL must stop the job.
    std::vector<std::uint16_t> required;
    /// For a materializer that follows; 0 if that is to find the rows by their values.
    std::uint64_t holder = 0;
  };

  /// The references must outlive it.
  outlet(operator_context& next, const rule_set& rules, const feed_ledger& ledger)
      : next_(next), guard_(rules, ledger, next.state()) {}

  /// Returns the table under which to emit rows of the fitter's `from`.
  table_ref open(passage way);
  void close_all() { passages_.clear(); }

  /// What becomes of rows that are emitted.
  lineage trace(const lineage& rows);

  void emit(batch_ref rows) override { next_.emit(fit(rows)); }
  void emit(copied_range chunk) override;
  [[nodiscard]] bool is_blocked() const override { return next_.is_blocked(); }
  keyed_state& state() override { return next_.state(); }
  void copy_again(table_id origin) override { next_.copy_again(origin); }
  side_worker start_worker() override { return next_.start_worker(); }
  [[nodiscard]] std::function<void()> waker() const override { return next_.waker(); }
  std::atomic<std::uint64_t>& counter(const std::string& name) override {
    return next_.counter(name);
  }
  [[nodiscard]] std::stop_token stop() const override { return next_.stop(); }

private:
  passage* passage_of(const table_ref& table);
  batch_ref fit(const batch_ref& rows);

  operator_context& next_;
  shard_guard guard_;
  std::unordered_map<const table_schema*, passage> passages_;
};

} // namespace tailrace::routing
