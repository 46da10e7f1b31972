#include "drivers.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cstdlib>

namespace tailrace::bench {
namespace {

namespace fs = std::filesystem;

/// So few rows come in one batch, which leaves no time between the first and the last.
constexpr std::int64_t one_batch = 1000;

std::string first_line(const fs::path& file) {
  const auto text = testing::read_file(file);
  return text.substr(0, text.find('\n'));
}

fs::path installation(const std::string& name) {
  const auto* peers = std::getenv("TAILRACE_PEERS");
  if (peers == nullptr)
    throw unavailable("it is installed by ./dev bench --peers");
  auto folder = fs::path{peers} / name;
  if (fs::exists(folder / "unavailable"))
    throw unavailable(first_line(folder / "unavailable"));
  if (!fs::exists(folder / "run"))
    throw std::runtime_error(fmt::format("{} has no driver", folder.string()));
  return folder;
}

} // namespace

testing::child_process start_driver(const testbed& bed, const std::string& name,
                                    const std::string& task, const testing::temp_dir& folder,
                                    const testing::arguments& keys) {
  const auto source = bed.to_source();
  // Without TLS, not every client can be the first to log in to an account.
  const testing::mysql_client first{source};
  testing::arguments words{installation(name) / "run",
                           task,
                           "host=127.0.0.1",
                           fmt::format("port={}", source.port),
                           "user=" + source.login.user,
                           "password=" + source.login.password,
                           "database=" + source.database,
                           fmt::format("tls={:d}", source.tls),
                           fmt::format("rows={}", bed.load.size()),
                           fmt::format("threads={}", bed.connections()),
                           "dir=" + folder.path().string(),
                           "file=" + bed.history_start().file,
                           "offset=" + bed.history_start().offset};
  words.insert(words.end(), keys.begin(), keys.end());
  return testing::child_process{words, peer_environment};
}

process_usage reported_usage(const testing::child_process& driver,
                             std::optional<std::int64_t> rows) {
  std::int64_t counted = 0;
  double seconds = 0;
  double cpu = 0;
  if (!RE2::PartialMatch(driver.output(), R"(rows=(\d+) seconds=(\S+) cpu=(\S+)\n$)", &counted,
                         &seconds, &cpu))
    throw std::runtime_error("the driver's last line reports no rows:\n" + driver.output());
  if (rows)
    expect("rows", counted, *rows);
  if (counted <= one_batch || seconds <= 0)
    return driver.usage();
  return {.elapsed = std::chrono::duration<double>{seconds},
          .cpu = std::chrono::duration<double>{cpu},
          .peak_bytes = driver.usage().peak_bytes};
}

contestant driver(const std::string& name, double goal, field among, entry enter) {
  return {.name = name,
          .enter =
              [name, enter = std::move(enter)](testbed& bed) {
                installation(name);
                return enter(bed);
              },
          .among = among,
          .on = side::peer,
          .goal = goal,
          .version = [name](testbed&) { return first_line(installation(name) / "version"); }};
}

contestant driver(const std::string& name, double goal, field among, const std::string& task,
                  const std::function<std::int64_t(std::int64_t)>& kept) {
  return driver(name, goal, among, each_run([=](testbed& bed) {
                  const testing::temp_dir folder;
                  auto process = start_driver(bed, name, task, folder);
                  finish(process);
                  return reported_usage(process, kept(bed.load.size()));
                }));
}

} // namespace tailrace::bench
