#include "support/tcp_relay.hpp"

#include <catch2/catch.hpp>

#include <future>

namespace tailrace::testing {

TEST_CASE("a distant relay delays bytes, but neither loses nor throttles them", "[support]") {
  using namespace std::chrono_literals;
  const auto listener = loopback_socket::bind();
  listener.listen();
  const tcp_relay relay{listener.port(), 400ms};
  const auto near = loopback_socket::connect(relay.port());
  const auto far = listener.accept();
  std::string sent;
  for (int number = 0; sent.size() < 8 << 20; ++number)
    sent += std::to_string(number);

  const auto start = std::chrono::steady_clock::now();
  auto writing = std::async(std::launch::async, [&] {
    const bool is_written = near.write_all(sent);
    near.shut_down();
    return is_written;
  });
  std::string received(sent.size(), ' ');
  REQUIRE(far.read_all(received.data(), 1));
  CHECK(std::chrono::steady_clock::now() - start >= 200ms);
  REQUIRE(far.read_all(received.data() + 1, received.size() - 1));
  // A wait for each of the relay's reads in turn would take 25 seconds.
  CHECK(std::chrono::steady_clock::now() - start < 10s);
  CHECK(writing.get());
  CHECK((received == sent));
  CHECK(far.read_some(received.data(), 1) == 0);
}

} // namespace tailrace::testing
