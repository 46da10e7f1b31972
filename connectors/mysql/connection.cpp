#include "connectors/mysql/connection.hpp"

#include "connectors/cancellation.hpp"

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <condition_variable>
#include <fcntl.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace tailrace::mysql {
namespace {

constexpr unsigned mariadb_connection_killed = 1927;

bool is_tls_setup_error(std::string_view text) {
  return std::ranges::any_of(
      std::array{"certificate", "required", "key", "SSL_CTX", "alert"},
      [text](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

fault classify(unsigned code, std::string_view text) {
  switch (code) {
  case CR_CONNECTION_ERROR:
  case CR_CONN_HOST_ERROR:
  case CR_UNKNOWN_HOST:
  case CR_SERVER_GONE_ERROR:
  case CR_SERVER_LOST:
  case CR_SERVER_LOST_EXTENDED:
  case ER_CON_COUNT_ERROR:
  case ER_TOO_MANY_USER_CONNECTIONS:
  case ER_SERVER_SHUTDOWN:
  case ER_NET_READ_ERROR:
  case ER_NET_READ_INTERRUPTED:
  case ER_NET_ERROR_ON_WRITE:
  case ER_NET_WRITE_INTERRUPTED:
  case ER_LOCK_WAIT_TIMEOUT:
  case ER_LOCK_DEADLOCK:
  case ER_QUERY_INTERRUPTED:
  case ER_CLIENT_INTERACTION_TIMEOUT:
  case mariadb_connection_killed:
    return fault::passing;
  case CR_SSL_CONNECTION_ERROR:
    return is_tls_setup_error(text) ? fault::permanent : fault::passing;
  default:
    return fault::permanent;
  }
}

std::string_view remedy_for(unsigned code, fault kind) {
  switch (code) {
  case ER_ACCESS_DENIED_ERROR:
    return "check username and password, and that the account may connect from this host";
  case ER_PLUGIN_IS_NOT_LOADED:
    return "check username, since the server may say this of an account that it lacks; if it has "
           "it, run ALTER USER name IDENTIFIED WITH caching_sha2_password BY '...'";
  case ER_HOST_NOT_PRIVILEGED:
    return "create the account for this host, as in CREATE USER name@'%'";
  case ER_ACCOUNT_HAS_BEEN_LOCKED:
    return "unlock it with ALTER USER name ACCOUNT UNLOCK";
  case ER_MUST_CHANGE_PASSWORD:
  case ER_MUST_CHANGE_PASSWORD_LOGIN:
    return "give the account a new password with ALTER USER name IDENTIFIED BY '...'";
  case ER_SECURE_TRANSPORT_REQUIRED:
    return "set jdbc.properties.sslMode to REQUIRED";
  case CR_VERSION_ERROR:
    return "check port: what answers there does not speak MySQL's classic protocol";
  case ER_DBACCESS_DENIED_ERROR:
  case ER_TABLEACCESS_DENIED_ERROR:
  case ER_COLUMNACCESS_DENIED_ERROR:
  case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    return "grant the account SELECT, REPLICATION SLAVE and REPLICATION CLIENT on a source; "
           "SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER and DROP on a target";
  case CR_SSL_CONNECTION_ERROR:
    return "check jdbc.properties.sslMode, tls.ca and the server's certificate";
  case ER_NET_PACKET_TOO_LARGE:
    return "raise max_allowed_packet on the server";
  case ER_LOCK_WAIT_TIMEOUT:
  case ER_LOCK_DEADLOCK:
    return "end the other sessions that lock the table";
  default:
    return kind == fault::passing
               ? "check hostname and port, and that the server is up and accepts connections"
               : "mend that on the server; the job then resumes from its last checkpoint";
  }
}

unsigned whole_seconds(std::chrono::milliseconds duration) {
  return static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(duration).count());
}

void configure(MYSQL* handle, const endpoint& server) {
  const auto set = [handle](mysql_option option, auto value) {
    mysql_options(handle, option, &value);
  };
  const auto set_path = [handle](mysql_option option, const std::string& path) {
    if (!path.empty())
      mysql_options(handle, option, path.c_str());
  };
  constexpr std::array modes{SSL_MODE_DISABLED, SSL_MODE_PREFERRED, SSL_MODE_REQUIRED,
                             SSL_MODE_VERIFY_CA, SSL_MODE_VERIFY_IDENTITY};
  // Without this, "localhost" would mean a Unix socket and the port would be ignored.
  set(MYSQL_OPT_PROTOCOL, unsigned{MYSQL_PROTOCOL_TCP});
  set(MYSQL_OPT_CONNECT_TIMEOUT, whole_seconds(server.connect_timeout));
  set(MYSQL_OPT_READ_TIMEOUT, whole_seconds(server.network_timeout));
  set(MYSQL_OPT_WRITE_TIMEOUT, whole_seconds(server.network_timeout));
  set(MYSQL_OPT_MAX_ALLOWED_PACKET, 2UL << 30);
  set(MYSQL_OPT_LOCAL_INFILE, 1U);
  set(MYSQL_OPT_GET_SERVER_PUBLIC_KEY, server.allow_public_key_retrieval);
  set_path(MYSQL_OPT_SSL_CA, server.tls_ca);
  set_path(MYSQL_OPT_SSL_CERT, server.tls_cert);
  set_path(MYSQL_OPT_SSL_KEY, server.tls_key);
  if (server.tls >= tls_mode::verify_ca && server.tls_ca.empty()) {
    const char* chosen = std::getenv(X509_get_default_cert_file_env());
    set_path(MYSQL_OPT_SSL_CA, chosen != nullptr ? chosen : X509_get_default_cert_file());
  }
  set(MYSQL_OPT_SSL_MODE, static_cast<unsigned>(modes.at(static_cast<std::size_t>(server.tls))));
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options4(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "tailrace");
}

/// The client library does not show its TLS session, so OpenSSL is asked to tell of each new one.
thread_local SSL* newest_tls = nullptr;

bool start_library() {
  const auto note = [](void* made, void*, CRYPTO_EX_DATA*, int, long, void*) {
    newest_tls = static_cast<SSL*>(made);
  };
  return mysql_library_init(0, nullptr, nullptr) == 0 &&
         SSL_get_ex_new_index(0, nullptr, note, nullptr, nullptr) >= 0;
}

/// Unbuffered, OpenSSL makes two system calls for each record.
void buffer_reads(SSL* tls) {
  constexpr long buffer_bytes = 128 << 10;
  auto* buffer = BIO_new(BIO_f_buffer());
  auto* socket = SSL_get_rbio(tls);
  invariant(buffer != nullptr && BIO_set_read_buffer_size(buffer, buffer_bytes) == 1 &&
                BIO_up_ref(socket) == 1,
            "OpenSSL has memory");
  SSL_set0_rbio(tls, BIO_push(buffer, socket));
}

/// Gives the TLS session, which is null without TLS; or nothing, if the connect fails. The client
/// library cannot interrupt a connect, so it runs in a thread that may be left behind.
std::optional<SSL*> connect_unless_stopped(const std::shared_ptr<MYSQL>& handle,
                                           const endpoint& server, const std::stop_token& stop) {
  struct attempt {
    std::mutex mutex;
    std::condition_variable_any ended;
    std::optional<bool> connected;
    SSL* tls = nullptr;
  };
  const auto shared = std::make_shared<attempt>();
  std::thread{[shared, handle, server] {
    const bool connected =
        mysql_real_connect(handle.get(), server.hostname.c_str(), server.username.c_str(),
                           server.password.c_str(), nullptr, server.port, nullptr, 0) != nullptr;
    const std::scoped_lock lock{shared->mutex};
    shared->connected = connected;
    shared->tls = newest_tls;
    shared->ended.notify_one();
  }}.detach();
  std::unique_lock lock{shared->mutex};
  shared->ended.wait(lock, stop, [&] { return shared->connected.has_value(); });
  throw_if_stopped(stop);
  if (!shared->connected.value_or(false))
    return std::nullopt;
  if (mysql_get_ssl_cipher(handle.get()) == nullptr)
    return nullptr;
  invariant(shared->tls != nullptr, "libmysqlclient uses this program's OpenSSL");
  return shared->tls;
}

} // namespace

connection::connection(const endpoint& server, const std::stop_token& stop)
    : address_(fmt::format("{}:{}", server.hostname, server.port)) {
  for (std::size_t retries = 0;; ++retries) {
    try {
      connect(server, stop);
      break;
    } catch (const server_error& error) {
      if (error.kind() == fault::permanent || retries == server.connect_retries)
        throw;
    }
    pause_for(std::chrono::milliseconds{100 << std::min<std::size_t>(retries, 5)}, stop);
  }
  // 5.7 and MariaDB do not know the collation that the handshake names, and use their default.
  query(fmt::format("SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', "
                    "autocommit = 1, "
                    "sql_quote_show_create = 1, sql_select_limit = 18446744073709551615, "
                    "sql_safe_updates = 0, sql_auto_is_null = 0, wait_timeout = 2147483, "
                    "net_write_timeout = {0}, net_read_timeout = {0}"
                    "/*!50708 , max_execution_time = 0 */"
                    "/*M!100100 , max_statement_time = 0 */"
                    "/*!80030 , show_gipk_in_create_table_and_information_schema = 1 */",
                    std::max(whole_seconds(server.network_timeout), 600U)),
        "set up the session");
  wire_.socket = ::fcntl(handle_->net.fd, F_DUPFD_CLOEXEC, 0);
  if (wire_.socket < 0)
    fail("connect", CR_CONNECTION_ERROR, std::strerror(errno));
  wire_.timeout = std::chrono::seconds{whole_seconds(server.network_timeout)};
  on_stop_.emplace(stop, [this] { interrupt(); });
}

connection::~connection() {
  on_stop_.reset();
  ::close(wire_.socket);
}

void connection::connect(const endpoint& server, const std::stop_token& stop) {
  static const bool library_ready = start_library();
  invariant(library_ready, "libmysqlclient starts");
  throw_if_stopped(stop);
  handle_.reset(mysql_init(nullptr), mysql_close);
  configure(handle(), server);
  mysql_set_local_infile_handler(
      handle(),
      [](void** state, const char*, void* ours) {
        *state = ours;
        return static_cast<upload*>(ours)->feed != nullptr ? 0 : 1;
      },
      send_data, [](void*) {},
      [](void*, char* text, unsigned room) {
        *fmt::format_to_n(text, room, "the server asked for a local file").out = '\0';
        return CR_LOAD_DATA_LOCAL_INFILE_REJECTED;
      },
      &upload_);
  const auto tls = connect_unless_stopped(handle_, server, stop);
  if (!tls)
    fail("connect");
  wire_.tls = *tls;
  if (wire_.tls != nullptr)
    buffer_reads(wire_.tls);
}

text_rows connection::query(std::string_view sql, std::string_view purpose) {
  if (mysql_real_query(handle(), sql.data(), sql.size()) != 0)
    fail(purpose);
  text_rows rows;
  const auto columns = mysql_field_count(handle());
  if (columns == 0)
    return rows;
  const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result{mysql_store_result(handle()),
                                                                mysql_free_result};
  if (!result)
    fail(purpose);
  while (auto* const* values = mysql_fetch_row(result.get())) {
    const auto* sizes = mysql_fetch_lengths(result.get());
    auto& row = rows.emplace_back();
    for (unsigned i = 0; i < columns; ++i)
      row.emplace_back(values[i] != nullptr ? values[i] : "", sizes[i]);
  }
  return rows;
}

void connection::load(std::string_view sql, const data_feed& feed, std::string_view purpose) {
  upload_ = {&feed};
  const auto status = mysql_real_query(handle(), sql.data(), sql.size());
  upload_ = {};
  if (status != 0)
    fail(purpose);
}

int connection::send_data(void* state, char* to, unsigned room) {
  auto& [feed, unsent] = *static_cast<upload*>(state);
  if (unsent.empty())
    unsent = (*feed)();
  const auto size = unsent.copy(to, room);
  unsent.remove_prefix(size);
  return static_cast<int>(size);
}

std::string connection::scalar(std::string_view sql, std::string_view purpose) {
  const auto rows = query(sql, purpose);
  return rows.empty() ? std::string{} : rows[0][0];
}

void connection::fail(std::string_view purpose) const {
  fail(purpose, mysql_errno(handle()), mysql_error(handle()));
}

void connection::fail(std::string_view purpose, unsigned code, std::string_view text) const {
  const auto kind = classify(code, text);
  throw server_error{failure{kind, "{}: cannot {}", address_, purpose}
                         .cause("{} (MySQL error {})", text, code)
                         .remedy("{}", remedy_for(code, kind)),
                     code};
}

void connection::interrupt() const {
  ::shutdown(wire_.socket, SHUT_RDWR);
}

std::string instance_of(connection& session) {
  return session.scalar("SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, @@server_id"
                        "/*!50700 , @@server_uuid */)",
                        "identify the server");
}

connection& lazy_connection::get() {
  if (!open_) {
    auto fresh = std::make_unique<connection>(server_, stop_);
    set_up_(*fresh);
    open_ = std::move(fresh);
  }
  return *open_;
}

} // namespace tailrace::mysql
