#pragma once

#include "support/mysql_server.hpp"

#include <functional>

namespace tailrace::bench {

using testing::process_usage;

/// No run may take longer.
inline constexpr std::chrono::minutes longest_run{20};

/// Words to put before a command, so that `script` is run by `sh` with the command in "$@".
inline testing::arguments in_shell(std::string script) {
  return {"sh", "-c", std::move(script), "sh"};
}

/// Such a script, which first prints the id of the process.
inline constexpr auto telling_its_id = R"(echo $$; exec "$@")";

/// Times work that this process does.
process_usage timed(const std::function<void()>& work);

/// Waits for the end of `process`, and throws unless that is a success.
process_usage finish(testing::child_process& process);

/// Of two processes that ran one after the other.
process_usage in_turn(const process_usage& first, const process_usage& second);

/// The CPU time that a running process has taken so far.
std::chrono::nanoseconds cpu_of(int process_id);
std::chrono::nanoseconds cpu_of(const testing::mysql_server& server);

/// The most memory that a running process has had so far.
std::size_t peak_bytes_of(int process_id);

} // namespace tailrace::bench
