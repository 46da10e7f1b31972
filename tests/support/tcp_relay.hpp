#pragma once

#include "support/posix.hpp"

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace tailrace::testing {

/// Stands between two programs on loopback, to partition them or to set them apart. Thread-safe.
class tcp_relay {
public:
  /// Passes connections on to `port` of 127.0.0.1.
  static tcp_relay before(std::uint16_t port) { return tcp_relay{port, 1}; }
  /// Passes connections on to its own port of 127.0.0.2.
  static tcp_relay beside() { return tcp_relay{0, 2}; }
  /// As `before`, but each round trip takes `distance` longer. That does not limit the bandwidth.
  tcp_relay(std::uint16_t port, std::chrono::microseconds distance)
      : tcp_relay{port, 1, distance} {}
  ~tcp_relay();

  tcp_relay(const tcp_relay&) = delete;
  tcp_relay& operator=(const tcp_relay&) = delete;

  [[nodiscard]] std::uint16_t port() const { return listener_.port(); }

  /// While it is closed nothing passes, not even the end of a connection. Afterwards all arrives.
  void set_closed(bool is_closed);

private:
  struct link {
    loopback_socket near;
    loopback_socket far;
    std::jthread outward;
    std::jthread back;
  };

  tcp_relay(std::uint16_t far_port, std::uint8_t far_host, std::chrono::microseconds distance = {});
  void accept_links(std::uint16_t far_port, std::uint8_t far_host);
  void forward(const loopback_socket& from, const loopback_socket& to);

  std::chrono::microseconds one_way_;
  loopback_socket listener_ = loopback_socket::bind();
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_closed_ = false;
  std::list<link> links_;
  std::thread acceptor_;
};

} // namespace tailrace::testing
