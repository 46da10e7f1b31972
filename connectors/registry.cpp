#include "connectors/registry.hpp"

#include "connectors/blackhole/sink.hpp"
#include "connectors/filesystem/options.hpp"
#include "connectors/formats/stdout_sink.hpp"
#include "connectors/kafka/options.hpp"
#include "connectors/mysql/options.hpp"
#include "connectors/mysql/sink_options.hpp"
#include "connectors/polardbx/options.hpp"
#include "connectors/values/sink.hpp"

namespace tailrace {
namespace {

/// Joins the function that binds options to a `Config` with the one that makes use of it.
template <class Config, class Make>
auto configured(void (*declare)(option_set&, Config&, job_context&), const Make& make) {
  return [declare, make](option_set& options, job_context& context) {
    auto& config = options.hold(Config{});
    declare(options, config, context);
    return [&config, make] { return make(std::move(config)); };
  };
}

/// The same for a source that reads a binlog, and serves the job's `source_link`.
auto linked(void (*declare)(option_set&, mysql::source_config&, job_context&)) {
  return [declare](option_set& options, job_context& context) {
    return configured(declare, [link = context.link](mysql::source_config config) {
      config.log.adds_origins |= link->needs_origins;
      config.log.marks_json = link->keeps_json_scalars;
      auto made = mysql::make_source(std::move(config));
      link->made = made;
      return made;
    })(options, context);
  };
}

auto declare_mysql_sink(option_set& options, job_context& context) {
  context.link->keeps_json_scalars = true;
  return configured(mysql::declare_sink_options, &mysql::make_sink)(options, context);
}

} // namespace

const std::vector<connector<source>>& source_connectors() {
  static const std::vector<connector<source>> all{
      {"mysql", "Copies the matching tables, then follows the binlog.",
       linked(mysql::declare_source_options)},
      {"polardbx", "The same for PolarDB-X, which can filter its binlog.",
       linked(polardbx::declare_source_options)},
  };
  return all;
}

const std::vector<connector<sink>>& sink_connectors() {
  static const std::vector<connector<sink>> all{
      {"mysql", "Creates the tables on another server and keeps them in step.", declare_mysql_sink},
      {"kafka", "Sends a message per change to Kafka.", kafka::declare_sink},
      {"filesystem", "Writes a line per change to rolling files, a folder for each table.",
       filesystem::declare_sink},
      {"values", "Prints a line per change to standard output.",
       configured(values::declare_sink_options, values::make_sink)},
      {"stdout", "Prints a message per change to standard output, in any of the formats.",
       formats::declare_stdout_sink},
      {"blackhole", "Discards rows once they are fully decoded. It has no options of its own.",
       [](option_set&, job_context&) { return blackhole::make_sink; }},
  };
  return all;
}

} // namespace tailrace
