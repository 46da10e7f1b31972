#include "commands.hpp"

#include <fmt/format.h>

namespace tailrace::bench {
namespace {

namespace fs = std::filesystem;

std::string startup_mode(input from) {
  return from == input::tables ? "initial" : "latest-offset";
}

std::string ssl_mode(const testing::client_settings& server) {
  return server.tls ? "REQUIRED" : "DISABLED";
}

} // namespace

command::command(const testbed& bed, input from, const testing::job_definition& job)
    : launcher_(bed.settings.launching()) {
  const auto file = *folder_ / (job.script.empty() ? "job.yaml" : "job.sql");
  testing::write_file(file, job.script.empty() ? job.yaml() : job.script);
  words_ = {testing::tailrace_program(), "run", file};
  mark_start(from);
}

command::command(const testbed& bed, input from, testing::arguments words,
                 testing::environment variables)
    : launcher_(bed.settings.launching()), words_(std::move(words)),
      variables_(std::move(variables)) {
  mark_start(from);
}

void command::mark_start(input from) const {
  if (from == input::tables)
    return;
  auto words = words_;
  words.insert(words.end(), {"--state-dir", *folder_ / "start", "--until-caught-up"});
  testing::child_process{words, variables_}.wait_for_success(longest_run);
}

testing::child_process command::start(const testing::arguments& flags,
                                      std::string_view script) const {
  const auto state = *folder_ / "state";
  fs::remove_all(state);
  if (fs::exists(*folder_ / "start"))
    fs::copy(*folder_ / "start", state, fs::copy_options::recursive);
  auto all = in_shell(std::string{script});
  for (const auto& part : {launcher_, words_, testing::arguments{"--state-dir", state}, flags})
    all.insert(all.end(), part.begin(), part.end());
  return testing::child_process{all, variables_};
}

process_usage command::run(std::optional<std::int64_t> rows) const {
  auto process = start({"--until-caught-up"}, R"(exec "$@" > /dev/null)");
  const auto usage = finish(process);
  if (rows) {
    // A launcher may have the last word.
    auto log = process.log();
    log.resize(log.find('\n', log.rfind("wrote")) + 1);
    expect("rows written", testing::reported_rows(log).written, *rows);
  }
  return usage;
}

testing::job_options mysql_options(const testing::client_settings& server) {
  return {{"type", "mysql"},
          {"hostname", "127.0.0.1"},
          {"port", std::to_string(server.port)},
          {"username", server.login.user},
          {"password", server.login.password},
          {"jdbc.properties.sslMode", ssl_mode(server)}};
}

testing::job_definition pipeline(const testbed& bed, input from, testing::job_options sink) {
  testing::job_definition job{.source = mysql_options(bed.to_source()), .sink = std::move(sink)};
  job.source.insert({{"tables", R"(bench.\.*)"}, {"scan.startup.mode", startup_mode(from)}});
  if (bed.settings.parallelism)
    job.pipeline["parallelism"] = std::to_string(*bed.settings.parallelism);
  return job;
}

command by_yaml(const testbed& bed, input from, testing::job_options sink) {
  return {bed, from, pipeline(bed, from, std::move(sink))};
}

std::string with(const testing::job_options& options) {
  std::vector<std::string> pairs;
  pairs.reserve(options.size());
  for (const auto& [key, value] : options)
    pairs.push_back(fmt::format("'{}' = '{}'", key, value));
  return fmt::format("WITH ({})", fmt::join(pairs, ", "));
}

command by_sql(const testbed& bed, input from, const std::string& statements) {
  auto script = fmt::format("CREATE CATALOG src {};\nCREATE TEMPORARY VIEW given AS SELECT * FROM "
                            "src.bench.{} /*+ OPTIONS('scan.startup.mode' = '{}') */;\n",
                            with(mysql_options(bed.to_source())), bed.load.table_names().front(),
                            startup_mode(from));
  if (bed.settings.parallelism)
    script += fmt::format("SET 'parallelism.default' = '{}';\n", *bed.settings.parallelism);
  return {bed, from, testing::job_definition{.script = script + statements}};
}

command by_query(const testbed& bed, input from, std::string_view query, std::string_view further) {
  return by_sql(bed, from,
                fmt::format("CREATE TABLE nowhere {} WITH ('connector' = 'blackhole') "
                            "LIKE src.bench.{} (EXCLUDING ALL);\nINSERT INTO nowhere {}",
                            further, bed.load.table_names().front(), query));
}

command by_library(const testbed& bed, input from,
                   const std::optional<testing::client_settings>& target) {
  testing::environment variables{{"DATABASE", "bench"}, {"STARTUP", startup_mode(from)}};
  const auto describe = [&](const std::string& role, const testing::client_settings& server) {
    variables.insert({{role + "_HOST", "127.0.0.1"},
                      {role + "_PORT", std::to_string(server.port)},
                      {role + "_USER", server.login.user},
                      {role + "_PASSWORD", server.login.password},
                      {role + "_TLS", ssl_mode(server)}});
  };
  describe("SOURCE", bed.to_source());
  if (target)
    describe("TARGET", *target);
  else
    variables["TARGET_PORT"] = "";
  variables["PARALLELISM"] = bed.settings.parallelism ? std::to_string(bed.connections()) : "";
  return {bed, from, {testing::build_dir() / "bin/bench_app", "run", "pass"}, variables};
}

command by_tail(const testbed& bed, input from) {
  const auto source = bed.to_source();
  testing::arguments words{testing::tailrace_program(), "tail",
                           fmt::format("mysql://{}@127.0.0.1:{}/bench.*?sslMode={}",
                                       source.login.user, source.port, ssl_mode(source))};
  if (from == input::tables)
    words.emplace_back("--snapshot");
  return {bed, from, words, {{"MYSQL_PWD", source.login.password}}};
}

} // namespace tailrace::bench
