#include "connectors/mysql/packet_stream.hpp"

#include "messages/packing.hpp"

#include <errmsg.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <utility>

namespace tailrace::mysql {
namespace {

/// Small enough to stay in a core's cache.
constexpr std::size_t buffer_bytes = std::size_t{128} << 10;
constexpr std::size_t header_bytes = 4;
/// A packet of this size is followed by more of the same message.
constexpr std::size_t full_packet = 0xff'ffff;
constexpr std::size_t max_message_bytes = std::size_t{2} << 30;
constexpr std::string_view lost = "Lost connection to MySQL server during query";

/// What a call that moved no bytes must wait for; 0 if the connection has ended.
short awaited_after(SSL* tls, long status) {
  if (tls == nullptr)
    return status < 0 && (errno == EAGAIN || errno == EINTR) ? POLLIN : 0;
  const auto reason = SSL_get_error(tls, static_cast<int>(status));
  ERR_clear_error();
  if (reason == SSL_ERROR_WANT_WRITE)
    return POLLOUT;
  return reason == SSL_ERROR_WANT_READ ? POLLIN : 0;
}

} // namespace

packet_stream::packet_stream(const connection& session, std::string purpose)
    : session_(session), purpose_(std::move(purpose)) {
  buffer_.resize(buffer_bytes);
  // An error that other code has left in this thread would be taken for one of ours.
  ERR_clear_error();
}

void packet_stream::send(std::string_view command) {
  byte_buffer packet;
  pack_number(packet, static_cast<std::uint32_t>(command.size()));
  append(packet, command);
  const auto& wire = session_.wire();
  // The server has answered all that was sent before, so the socket has room.
  const auto sent = wire.tls != nullptr
                        ? SSL_write(wire.tls, packet.data(), static_cast<int>(packet.size()))
                        : ::send(wire.socket, packet.data(), packet.size(), MSG_NOSIGNAL);
  if (std::cmp_not_equal(sent, packet.size()))
    give_up(CR_SERVER_GONE_ERROR, "MySQL server has gone away");
  sequence_ = 1;
}

std::string_view packet_stream::next() {
  const auto start = begin_message(buffer_bytes);
  if (unread_ == 0)
    return start;
  large_.clear();
  append(large_, start);
  append_rest(large_);
  return view(large_);
}

std::string_view packet_stream::begin_message(std::size_t wanted) {
  begin_packet();
  if (unread_ == 0)
    give_up(CR_MALFORMED_PACKET, "the server sent an empty message");
  fill(std::min(unread_, wanted));
  const auto start = view(buffer_).substr(taken_, std::min(unread_, filled_ - taken_));
  taken_ += start.size();
  unread_ -= start.size();
  return start;
}

void packet_stream::append_rest(byte_buffer& out) {
  for (std::size_t total = 0; unread_ > 0 || is_continued_;) {
    if (unread_ == 0)
      begin_packet();
    total += unread_;
    if (total > max_message_bytes)
      give_up(CR_NET_PACKET_TOO_LARGE, "the server sent a row or an event of more than 2 GB");
    const auto held = view(buffer_).substr(taken_, std::min(unread_, filled_ - taken_));
    out.reserve(out.size() + unread_);
    append(out, held);
    taken_ += held.size();
    unread_ -= held.size();
    for (out.resize(out.size() + unread_); unread_ > 0;)
      unread_ -= receive(out.end() - unread_, unread_);
  }
}

void packet_stream::begin_packet() {
  fill(header_bytes);
  const auto header = load<std::uint32_t>(buffer_.data() + taken_);
  taken_ += header_bytes;
  unread_ = header & full_packet;
  is_continued_ = unread_ == full_packet;
  // The error with which a server hangs up is out of turn as well.
  if (header >> 24 != sequence_++)
    give_up(CR_SERVER_LOST, lost);
}

void packet_stream::fill(std::size_t size) {
  if (filled_ - taken_ >= size) [[likely]]
    return;
  filled_ -= taken_;
  std::memmove(buffer_.data(), buffer_.data() + std::exchange(taken_, 0), filled_);
  while (filled_ < size)
    filled_ += receive(buffer_.data() + filled_, buffer_bytes - filled_);
}

std::size_t packet_stream::receive(char* to, std::size_t room) {
  const auto& wire = session_.wire();
  for (;;) {
    const auto got = wire.tls != nullptr ? SSL_read(wire.tls, to, static_cast<int>(room))
                                         : ::recv(wire.socket, to, room, MSG_DONTWAIT);
    if (got > 0)
      return static_cast<std::size_t>(got);
    wait_for(awaited_after(wire.tls, got));
  }
}

void packet_stream::wait_for(short events) {
  const auto& wire = session_.wire();
  pollfd watched{.fd = wire.socket, .events = events};
  const auto limit =
      std::min<std::int64_t>(std::chrono::milliseconds{wire.timeout}.count(), INT_MAX);
  if (events == 0 || ::poll(&watched, 1, limit > 0 ? static_cast<int>(limit) : -1) == 0)
    give_up(CR_SERVER_LOST, lost);
}

bool packet_stream::has_unread() const {
  const auto& wire = session_.wire();
  if (wire.tls != nullptr && (SSL_pending(wire.tls) > 0 || BIO_pending(SSL_get_rbio(wire.tls)) > 0))
    return true;
  int count = 0;
  ::ioctl(wire.socket, FIONREAD, &count);
  return count > 0;
}

std::optional<packet_stream::error> packet_stream::error_in(std::string_view message) {
  // A mark, the number, and mostly "#" with five letters of state.
  if (!message.starts_with('\xff') || message.size() < 3)
    return std::nullopt;
  const auto text = message.substr(3);
  return error{load<std::uint16_t>(message.data() + 1),
               text.starts_with('#') && text.size() >= 6 ? text.substr(6) : text};
}

void packet_stream::fail(const error& reported) const {
  session_.fail(purpose_, reported.code, reported.text);
}

void packet_stream::give_up(unsigned code, std::string_view text) const {
  session_.interrupt();
  fail({code, text});
}

} // namespace tailrace::mysql
