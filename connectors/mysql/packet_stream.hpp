#pragma once

#include "connectors/mysql/connection.hpp"
#include "messages/value.hpp"

namespace tailrace::mysql {

/// Reads one long answer of the server: the rows of a result, or a binlog dump. The client library
/// would make two reads for each message and copy it twice. Create it right after a call to the
/// library has succeeded, and make no other until the answer has ended.
class packet_stream {
public:
  /// `purpose` completes "cannot ..." in failures, after which the session is of no more use.
  packet_stream(const connection& session, std::string purpose);

  /// Starts an exchange. @pre `command` is a few bytes.
  void send(std::string_view command);

  /// The next message, which is not empty. Valid until the next call.
  std::string_view next();

  /// As `next`, but of a large message only the first `start_bytes` or more. The caller then takes
  /// the others by `append_rest`, which spares them a copy.
  std::string_view next_start() { return begin_message(start_bytes); }
  void append_rest(byte_buffer& out);
  static constexpr std::size_t start_bytes = 64;

  /// Tells whether any of another message has arrived.
  [[nodiscard]] bool has_more() const { return taken_ < filled_ || has_unread(); }

  /// What the server sends in place of a message when it fails.
  struct error {
    unsigned code = 0;
    std::string_view text;
  };
  static std::optional<error> error_in(std::string_view message);

  [[noreturn]] void fail(const error& reported) const;

private:
  /// Takes what has arrived of the next message, waiting for no more than `wanted` bytes.
  std::string_view begin_message(std::size_t wanted);
  /// Takes a packet's header, and notes its size in `unread_`.
  void begin_packet();
  /// Makes the buffer hold `size` bytes that are not yet taken.
  void fill(std::size_t size);
  /// Waits for at least one byte, and tells how many it wrote.
  std::size_t receive(char* to, std::size_t room);
  void wait_for(short events);
  [[nodiscard]] bool has_unread() const;
  [[noreturn]] void give_up(unsigned code, std::string_view text) const;

  const connection& session_;
  std::string purpose_;
  byte_buffer buffer_;
  std::size_t taken_ = 0;
  std::size_t filled_ = 0;
  /// What is left of the current packet, and whether its message goes on in another.
  std::size_t unread_ = 0;
  bool is_continued_ = false;
  std::uint8_t sequence_ = 1;
  /// Holds a message that the buffer cannot.
  byte_buffer large_;
};

} // namespace tailrace::mysql
