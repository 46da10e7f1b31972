#include "support/tcp_relay.hpp"

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <string>

namespace tailrace::testing {
namespace {

/// Writes bytes to a socket a fixed time after it is given them. Its end waits for the last.
class delay_line {
public:
  delay_line(const loopback_socket& to, std::chrono::microseconds delay)
      : delay_(delay),
        writer_([this, &to](const std::stop_token& ending) { pass_on(to, ending); }) {}

  /// Waits while the line is full. Returns false once the socket has refused bytes.
  bool write_all(std::string_view bytes) {
    // As much as a TCP window holds at most.
    constexpr std::size_t capacity = 16 << 20;
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this] { return held_ < capacity; });
    pieces_.emplace_back(std::chrono::steady_clock::now() + delay_, bytes);
    held_ += bytes.size();
    changed_.notify_all();
    return is_open_;
  }

private:
  void pass_on(const loopback_socket& to, const std::stop_token& ending) {
    std::unique_lock lock{mutex_};
    while (changed_.wait(lock, ending, [this] { return !pieces_.empty(); })) {
      const auto [due, bytes] = std::move(pieces_.front());
      pieces_.pop_front();
      lock.unlock();
      std::this_thread::sleep_until(due);
      const bool is_written = to.write_all(bytes);
      lock.lock();
      is_open_ = is_written;
      held_ -= bytes.size();
      changed_.notify_all();
    }
  }

  std::chrono::microseconds delay_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::pair<std::chrono::steady_clock::time_point, std::string>> pieces_;
  std::size_t held_ = 0;
  bool is_open_ = true;
  std::jthread writer_;
};

} // namespace

tcp_relay::tcp_relay(std::uint16_t far_port, std::uint8_t far_host,
                     std::chrono::microseconds distance)
    : one_way_(distance / 2) {
  listener_.listen();
  acceptor_ =
      std::thread{&tcp_relay::accept_links, this, far_port != 0 ? far_port : port(), far_host};
}

tcp_relay::~tcp_relay() {
  listener_.shut_down();
  acceptor_.join();
  for (const auto& each : links_) {
    each.near.shut_down();
    each.far.shut_down();
  }
  set_closed(false);
  links_.clear();
}

void tcp_relay::set_closed(bool is_closed) {
  const std::scoped_lock lock{mutex_};
  is_closed_ = is_closed;
  opened_.notify_all();
}

void tcp_relay::accept_links(std::uint16_t far_port, std::uint8_t far_host) {
  for (;;) {
    auto near = listener_.accept();
    if (!near.is_open())
      return;
    auto far = loopback_socket::connect(far_port, far_host);
    if (!far.is_open())
      continue;
    auto& made = links_.emplace_back(link{std::move(near), std::move(far)});
    made.outward = std::jthread{[this, &made] { forward(made.near, made.far); }};
    made.back = std::jthread{[this, &made] { forward(made.far, made.near); }};
  }
}

void tcp_relay::forward(const loopback_socket& from, const loopback_socket& to) {
  std::array<char, 65'536> bytes{};
  std::optional<delay_line> line;
  if (one_way_.count() > 0)
    line.emplace(to, one_way_);
  for (bool is_open = true; is_open;) {
    const auto size = from.read_some(bytes.data(), bytes.size());
    {
      std::unique_lock lock{mutex_};
      opened_.wait(lock, [this] { return !is_closed_; });
    }
    const std::string_view piece{bytes.data(), size};
    is_open = size > 0 && (line ? line->write_all(piece) : to.write_all(piece));
  }
  line.reset();
  to.shut_down();
}

} // namespace tailrace::testing
