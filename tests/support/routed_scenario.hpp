#pragma once

#include "support/copy_scenario.hpp"

namespace tailrace::testing {

/// A job with transforms and routes. In all text that it is given, `$db` stands for the source's
/// database and `$lake` for another one on the target.
struct routed_scenario : copy_scenario {
  explicit routed_scenario(std::string_view rules, const std::string& behavior = "evolve",
                           mysql_server& to = shared_target());

  [[nodiscard]] std::string expand(std::string_view text) const;

  void set_rules(std::string_view rules) { job.rules = expand(rules); }

  /// Runs `sql` on the source, then the job until it has caught up. Returns the job's log.
  std::string follow(std::string_view sql, const arguments& flags = {});

  /// As `follow`, but returns what the job printed, with the database's name left out.
  std::string printed(std::string_view sql);

  /// The rows of a query, each as its values with spaces between, sorted.
  [[nodiscard]] std::vector<std::string> on_source(std::string_view query) const;
  [[nodiscard]] std::vector<std::string> on_target(std::string_view query) const;

  /// "name type" for each column of a table in `$lake`, in order, with commas between.
  [[nodiscard]] std::string columns_of(std::string_view table) const;

  /// Describes how the rows of a source table differ, in the columns that it has, from those of
  /// `target`, which is what follows FROM. FLOAT counts as DOUBLE. Empty if they do not.
  [[nodiscard]] std::string difference(const std::string& table, std::string_view target,
                                       bool may_have_more = false,
                                       bool skips_virtual = false) const;
};

} // namespace tailrace::testing
