#pragma once

// tailrace on a testbed, through each of its interfaces.

#include "support/job_file.hpp"
#include "testbed.hpp"

namespace tailrace::bench {

/// Where each run of a command begins.
enum class input {
  /// With a copy of the tables.
  tables,
  /// At the place where the binlog ended when the command was made.
  binlog
};

/// A command that runs a job. Each run starts from the same state, so only one may be under way.
class command {
public:
  command(const testbed& bed, input from, const testing::job_definition& job);
  /// `words` get `--state-dir` added.
  command(const testbed& bed, input from, testing::arguments words, testing::environment variables);

  /// `script` is for `sh`, and has the command in "$@".
  [[nodiscard]] testing::child_process start(const testing::arguments& flags = {},
                                             std::string_view script = R"(exec "$@")") const;

  /// Runs until it has caught up, with its output discarded. If `rows` is set, throws unless the
  /// job reports that it wrote as many.
  [[nodiscard]] process_usage run(std::optional<std::int64_t> rows) const;

private:
  void mark_start(input from) const;

  std::shared_ptr<testing::temp_dir> folder_ = std::make_shared<testing::temp_dir>();
  testing::arguments launcher_;
  testing::arguments words_;
  testing::environment variables_;
};

/// The options that connect a job's source or sink to a server.
testing::job_options mysql_options(const testing::client_settings& server);
inline const testing::job_options blackhole{{"type", "blackhole"}};

/// All tables of the source, in YAML.
testing::job_definition pipeline(const testbed& bed, input from, testing::job_options sink);
command by_yaml(const testbed& bed, input from, testing::job_options sink);

/// The WITH clause that gives a table or a catalog these options.
std::string with(const testing::job_options& options);
/// `statements` see the source's table as `given`.
command by_sql(const testbed& bed, input from, const std::string& statements);
/// `query` goes into a `blackhole` with the columns of `given`, and the `further` ones.
command by_query(const testbed& bed, input from, std::string_view query = "SELECT * FROM given",
                 std::string_view further = "");

/// Without a `target`, the rows go into a `blackhole`.
command by_library(const testbed& bed, input from,
                   const std::optional<testing::client_settings>& target = {});

/// Reports no count of rows.
command by_tail(const testbed& bed, input from);

} // namespace tailrace::bench
