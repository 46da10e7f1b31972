#include "mydumper.hpp"

#include <fmt/format.h>

#include <fstream>

namespace tailrace::bench {
namespace {

/// A dump in chunks, so that all connections have work until the end. It is not compressed, since
/// the cores are scarcer than the disk.
class dump {
public:
  explicit dump(testbed& bed) : bed_(bed) {}

  [[nodiscard]] process_usage write() const {
    const auto chunks = static_cast<std::int64_t>(4 * bed_.connections());
    const auto chunk_rows = std::clamp<std::int64_t>(bed_.load.size() / chunks, 250, 100'000);
    return run(bed_.to_source(admin_account()),
               {"mydumper", "--database=bench", "--outputdir", files_.path(),
                fmt::format("--rows={}", chunk_rows), "--trx-consistency-only"});
  }

  /// It writes the target's binlog, as its rivals do.
  [[nodiscard]] process_usage load() const {
    return run(bed_.to_target(admin_account()),
               {"myloader", "--directory", files_.path(), "--enable-binlog"});
  }

  /// Each row is a line that begins with a parenthesis.
  [[nodiscard]] std::int64_t count_rows() const {
    std::int64_t rows = 0;
    for (const auto& file : std::filesystem::directory_iterator{files_.path()}) {
      std::ifstream lines{file.path()};
      for (std::string line; std::getline(lines, line);)
        rows += line.starts_with('(') ? 1 : 0;
    }
    return rows;
  }

private:
  [[nodiscard]] process_usage run(const testing::client_settings& server,
                                  testing::arguments words) const {
    // myloader has no flag for TLS.
    const testing::temp_dir folder;
    testing::write_file(folder / "client.cnf",
                        fmt::format("[client]\nhost=127.0.0.1\nport={}\nuser={}\npassword={}\n{}",
                                    server.port, server.login.user, server.login.password,
                                    server.tls ? "ssl-enforce=1\n" : ""));
    words.insert(words.end(), {"--defaults-file", folder / "client.cnf",
                               fmt::format("--threads={}", bed_.connections())});
    testing::child_process process{words, peer_environment};
    return finish(process);
  }

  testbed& bed_;
  testing::temp_dir files_;
};

std::string version(testbed&) {
  testing::child_process process{{"mydumper", "--version"}};
  finish(process);
  return process.output().substr(0, process.output().find_first_of(",\n"));
}

contestant peer(double goal, std::function<process_usage(testbed&)> run) {
  return {"mydumper", each_run(std::move(run)), field::quick_peers, side::peer, goal, version};
}

} // namespace

contestant mydumper(double goal) {
  return peer(goal, [](testbed& bed) {
    const dump files{bed};
    const auto usage = files.write();
    expect("rows", files.count_rows(), bed.load.size());
    return usage;
  });
}

contestant mydumper_with_myloader(double goal) {
  return peer(goal, [](testbed& bed) {
    return bed.into_target([&] {
      const dump files{bed};
      const auto dumping = files.write();
      return in_turn(dumping, files.load());
    });
  });
}

} // namespace tailrace::bench
