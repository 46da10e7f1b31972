// The options that the source has in YAML jobs only.

#include "connectors/mysql/source_options.hpp"
#include "connectors/mysql/table_address.hpp"
#include "connectors/table_pattern.hpp"

#include <algorithm>

namespace tailrace::mysql {
namespace {

option_type as_chunk_key_rules(chunk_key_form form) {
  return {
      "`pattern:column` rules joined by `;`", "", [form](std::string_view given) {
        if (form == chunk_key_form::rules_or_column && given.find(':') == std::string_view::npos)
          return std::string{given};
        for (const auto rule : list_items(given, ';')) {
          const auto colon = rule.rfind(':');
          if (colon == std::string_view::npos || colon + 1 == rule.size() ||
              table_pattern{rule.substr(0, colon)}.empty())
            throw failure{fault::permanent, "'{}' is not of the form pattern:column", rule}.remedy(
                "name the tables too, as in shop.orders:id;shop.items:sku");
        }
        return std::string{given};
      }};
}

void declare_tables(option_set& options, source_config& config, job_context& context) {
  auto& included = options.hold(table_pattern{});
  auto& excluded = options.hold(table_pattern{});
  auto patterns = as_tables(included);
  patterns.read = [&config, read = patterns.read](std::string_view given) {
    return config.table_list = read(given);
  };
  options.add("tables", std::move(patterns))
      .required()
      .doc(R"(The tables to capture, such as `shop.\.*, crm.leads`.)");
  options.add("tables.exclude", as_tables(excluded)).doc("The tables to leave out of those.");
  options.rule({"tables"}, [&] {
    if (included.empty())
      throw failure{fault::permanent, "option 'tables' is empty"}.remedy(
          "name at least one table, as in shop.orders");
    context.captures = config.captures = [included, excluded](const table_name& name) {
      return included.matches(name) && !excluded.matches(name) &&
             !is_system_database(name.database);
    };
  });
}

void declare_new_tables(option_set& options, source_config& config) {
  static constexpr auto restart_key = "scan.newly-added-table.enabled";
  static constexpr auto running_key = "scan.binlog.newly-added-table.enabled";
  auto& at_restart = options.hold(std::optional<bool>{});
  auto& while_running = options.hold(std::optional<bool>{});
  options.add(restart_key, as_boolean(at_restart))
      .doc("False leaves out the tables that newly match at a restart; with the next option true, "
           "their changes are followed. Unset, they are copied.");
  options.add(running_key, as_boolean(while_running))
      .doc("False leaves out, until a restart, the tables that are created while the job runs. "
           "Unset, they are captured.");
  options.rule({restart_key, running_key}, [&] {
    if (at_restart == true && while_running == true)
      throw failure{fault::permanent, "'{}' and '{}' cannot both be true", restart_key, running_key}
          .remedy("remove both: new tables are then captured at any time, with their rows");
    if (at_restart == false)
      config.at_restart = while_running == true ? new_tables::followed : new_tables::left_out;
    if (while_running == false)
      config.while_running = new_tables::left_out;
  });
}

option_type as_metadata(std::vector<std::string>& target) {
  static const std::vector<std::string_view> words{
      "op_ts", "es_ts", "query_log", "file", "pos", "row_kind", "table_name", "database_name"};
  auto type = as_word_list(words);
  type.read = [&target, check = type.read](std::string_view given) {
    auto standard = check(given);
    for (const auto item : list_items(given, ','))
      if (const auto word = words[parse_word(item, words)]; std::ranges::count(target, word) == 0)
        target.emplace_back(word);
    return standard;
  };
  return type;
}

void declare_metadata(option_set& options, source_config& config, job_context& context) {
  options.add("metadata.list", as_metadata(context.metadata))
      .alias("metadata-column.include-list")
      .doc("What transforms can read, and outputs show, of each change beside its row.");
  options.add("include-binlog-meta.enable", as_boolean(context.binlog_meta))
      .doc("Outputs that can do so show each change's GTID and its place in the binlog.");
  options.rule({"metadata.list", "include-binlog-meta.enable"}, [&] {
    config.log.adds_origins =
        context.binlog_meta || std::ranges::any_of(context.metadata, [](const std::string& name) {
          return name == "es_ts" || name == "query_log" || name == "file" || name == "pos";
        });
  });
}

void declare_values(option_set& options, source_config& config, job_context& context) {
  static constexpr auto booleans = "treat-tinyint1-as-boolean.enabled";
  static constexpr auto driver_booleans = "jdbc.properties.tinyInt1isBit";
  auto& driver = options.hold(table_address{});
  auto& display = context.display;
  declare_value_options(options, driver);
  options.add(booleans, as_boolean(display.tinyint1_as_boolean))
      .doc("Prints TINYINT(1) as BOOLEAN, and stops at a value other than 0 or 1. A MySQL target "
           "gets the stored number either way.");
  options.rule({booleans, driver_booleans}, [&] {
    if (!options.given(booleans))
      display.tinyint1_as_boolean = driver.tinyint1_as_boolean;
    if (options.given(driver_booleans) && display.tinyint1_as_boolean != driver.tinyint1_as_boolean)
      throw failure{fault::permanent, "'{}' contradicts '{}'", booleans, driver_booleans}.remedy(
          "remove one of them");
  });
  options.rule({"server-time-zone", "jdbc.properties.zeroDateTimeBehavior"}, [&] {
    context.server_zone = driver.server_zone;
    config.demands.zero_dates = driver.zero_dates;
  });
  options.add("treat-timestamp-as-datetime-enabled", as_boolean(context.timestamps_as_datetime))
      .doc("Delivers a TIMESTAMP column as a DATETIME, with the wall clock of `server-time-zone`.");
  options.add("include-comments.enabled", as_boolean(display.comments))
      .doc("Prints the comments of tables and columns. A MySQL target gets them either way.");
  options.rule({"debezium.column.include.list", "debezium.column.exclude.list"},
               [&] { context.omits_column = config.demands.withholds; });
}

} // namespace

void declare_pipeline_source(option_set& options, source_config& config, job_context& context,
                             chunk_key_form form) {
  declare_endpoint_options(options, config.server);
  declare_network_timeout(options, "binlog.session.network.timeout", config.server);
  declare_tables(options, config, context);
  declare_new_tables(options, config);
  declare_reading_options(options, config);
  options.add("scan.incremental.snapshot.chunk.key-column", as_chunk_key_rules(form))
      .no_effect("Chunks are cut on the table's whole key, which bounds them whatever its skew.");
  options.add("schema-change.enabled", as_boolean(context.evolution->enabled))
      .doc("False keeps schema changes from the sink, as `schema.change.behavior: ignore` does.");
  declare_values(options, config, context);
  declare_metadata(options, config, context);
}

void declare_source_options(option_set& options, source_config& config, job_context& context) {
  declare_pipeline_source(options, config, context, chunk_key_form::rules);
}

} // namespace tailrace::mysql
