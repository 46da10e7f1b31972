#pragma once

#include "connectors/mysql/config.hpp"
#include "messages/failure.hpp"

struct MYSQL;
struct ssl_st;

namespace tailrace::mysql {

/// A failure that the server or the client library reported.
class server_error : public failure {
public:
  server_error(failure reason, unsigned code) : failure(std::move(reason)), code_(code) {}

  /// MySQL's error number.
  [[nodiscard]] unsigned code() const { return code_; }

private:
  unsigned code_;
};

/// A whole result in the text protocol. NULL reads as empty.
using text_rows = std::vector<std::vector<std::string>>;

/// A session in utf8mb4 and UTC that accepts zero and invalid dates. Used by one thread at a time.
class connection {
public:
  /// Connects, trying again as `server` allows. Requesting `stop` ends any call at once.
  connection(const endpoint& server, const std::stop_token& stop);
  ~connection();

  connection(const connection&) = delete;
  connection& operator=(const connection&) = delete;

  /// Runs `sql`. `purpose` completes "cannot ..." in the failure, which never quotes `sql`.
  text_rows query(std::string_view sql, std::string_view purpose);

  /// Gives the next bytes of a LOAD DATA LOCAL, valid until its next call; empty at the end.
  using data_feed = std::function<std::string_view()>;

  /// Runs a LOAD DATA LOCAL statement on `feed`, which must not throw. Whatever file a server
  /// asks for, now or in answer to any other statement, it never gets one.
  void load(std::string_view sql, const data_feed& feed, std::string_view purpose);

  /// The first value of the result; empty if there is none.
  std::string scalar(std::string_view sql, std::string_view purpose);

  /// Throws the connection's last error.
  [[noreturn]] void fail(std::string_view purpose) const;
  [[noreturn]] void fail(std::string_view purpose, unsigned code, std::string_view text) const;

  /// Makes the current and all later calls fail. Thread-safe.
  void interrupt() const;

  /// What lies beneath the client library, for a `packet_stream`.
  struct transport {
    /// A duplicate, because the client library closes its own descriptor on any error.
    int socket = -1;
    /// Null without TLS. The client library frees it on any error.
    ssl_st* tls = nullptr;
    /// How long the server may be silent; 0 for ever.
    std::chrono::seconds timeout{};
  };
  [[nodiscard]] const transport& wire() const { return wire_; }

  [[nodiscard]] MYSQL* handle() const { return handle_.get(); }

  /// "host:port", for messages.
  [[nodiscard]] const std::string& address() const { return address_; }

private:
  void connect(const endpoint& server, const std::stop_token& stop);

  /// The feed of a running `load`, and what is left of its last bytes.
  struct upload {
    const data_feed* feed = nullptr;
    std::string_view unsent;
  };

  static int send_data(void* state, char* to, unsigned room);

  std::string address_;
  upload upload_;
  std::shared_ptr<MYSQL> handle_;
  transport wire_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

/// Tells one running server from all others, also from copies of its data folder.
std::string instance_of(connection& session);

/// Connects on first use, and again after `reset`.
class lazy_connection {
public:
  /// `set_up` is run on each new connection.
  lazy_connection(
      endpoint server, std::stop_token stop,
      std::function<void(connection&)> set_up = [](connection&) {})
      : server_(std::move(server)), stop_(std::move(stop)), set_up_(std::move(set_up)) {}

  connection& get();
  void reset() { open_.reset(); }

  /// Calls `reading` with the connection; on a passing fault, once more with a new one.
  template <class Reading>
  auto use(const Reading& reading) {
    if (open_) {
      try {
        return reading(*open_);
      } catch (const failure& error) {
        if (error.kind() == fault::permanent)
          throw;
        reset();
      }
    }
    return reading(get());
  }

  /// As `connection::query`, for a statement that may be repeated.
  text_rows query(std::string_view sql, std::string_view purpose) {
    return use([&](connection& open) { return open.query(sql, purpose); });
  }

private:
  endpoint server_;
  std::stop_token stop_;
  std::function<void(connection&)> set_up_;
  std::unique_ptr<connection> open_;
};

} // namespace tailrace::mysql
