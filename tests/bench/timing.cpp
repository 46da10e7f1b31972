#include "timing.hpp"

#include <unistd.h>

#include <ctime>

namespace tailrace::bench {

process_usage timed(const std::function<void()>& work) {
  const auto cpu_start = cpu_of(::getpid());
  const auto start = std::chrono::steady_clock::now();
  work();
  return {.elapsed = std::chrono::steady_clock::now() - start,
          .cpu = cpu_of(::getpid()) - cpu_start};
}

process_usage finish(testing::child_process& process) {
  process.wait_for_success(longest_run);
  return process.usage();
}

process_usage in_turn(const process_usage& first, const process_usage& second) {
  return {.elapsed = first.elapsed + second.elapsed,
          .cpu = first.cpu + second.cpu,
          .peak_bytes = std::max(first.peak_bytes, second.peak_bytes)};
}

std::chrono::nanoseconds cpu_of(int process_id) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process_id, &clock) != 0 || clock_gettime(clock, &used) != 0)
    throw std::runtime_error("cannot read the CPU time of a process");
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

std::chrono::nanoseconds cpu_of(const testing::mysql_server& server) {
  return cpu_of(std::stoi(testing::read_file(server.connect().text("SELECT @@pid_file"))));
}

std::size_t peak_bytes_of(int process_id) {
  const auto status = testing::read_file("/proc/" + std::to_string(process_id) + "/status");
  constexpr std::string_view label = "VmHWM:";
  return std::stoul(status.substr(status.find(label) + label.size())) << 10;
}

} // namespace tailrace::bench
