#include "connectors/mysql/binlog/event_pump.hpp"

#include "connectors/cancellation.hpp"
#include "connectors/mysql/archive/archived_events.hpp"
#include "connectors/mysql/packet_stream.hpp"
#include "connectors/mysql/source_server.hpp"

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <spdlog/spdlog.h>

#include <mutex>
#include <random>
#include <utility>

namespace tailrace::mysql {
namespace {

constexpr int heartbeats_missed = 5;

endpoint with_heartbeat_timeout(const dump_request& request) {
  auto server = request.server;
  if (request.heartbeat_interval.count() > 0)
    server.network_timeout = heartbeats_missed * request.heartbeat_interval;
  return server;
}

/// Tells whether the server may have nothing to send after such an event.
bool may_pause_after(event_type type) {
  switch (type) {
  case event_type::gtid:
  case event_type::anonymous_gtid:
  case event_type::mariadb_gtid:
  case event_type::write_rows_v1:
  case event_type::update_rows_v1:
  case event_type::delete_rows_v1:
  case event_type::table_map:
  case event_type::write_rows:
  case event_type::update_rows:
  case event_type::delete_rows:
    return false;
  default:
    return true;
  }
}

/// `message` is what the server has sent in place of an event.
[[noreturn]] void fail_dump(const connection& session, const dump_request& request,
                            std::string_view message) {
  const auto [code, text] = packet_stream::error_in(message).value_or(
      packet_stream::error{CR_SERVER_LOST, "the server ended the dump"});
  if (text.find("same server_uuid/server_id") != std::string_view::npos)
    throw failure{fault::permanent, "{} ended our binlog dump", session.address()}
        .cause("another reader uses server-id {}", request.server_id)
        .remedy("give each job its own server-id, or leave the option out for a random one");
  if (code != ER_SOURCE_FATAL_ERROR_READING_BINLOG)
    session.fail("read the binlog", code, text);
  // PolarDB-X gives this code for any trouble of its log service. A file that was purged just now
  // may be in the archive. In both cases, the next attempt finds out whether there is a gap.
  if (request.is_polardbx || (request.rules.archive && !request.from.file.empty() &&
                              text.find("ould not find") != std::string_view::npos))
    throw failure{fault::passing, "{} ended our binlog dump", session.address()}.cause("{}", text);
  throw log_gap(session, text);
}

/// Appends the event whose first bytes the stream has just given.
void append_arriving(packet_stream& stream, std::string_view start, byte_buffer& block) {
  // A compressed transaction is one event, which would be in memory twice if the block grew by
  // steps.
  if (start.size() >= event::header_size)
    block.reserve(block.size() + std::min<std::size_t>(event{start}.declared_size(), 1U << 30));
  append(block, start);
  stream.append_rest(block);
}

} // namespace

std::uint32_t random_server_id() {
  return std::random_device{}() | 1U << 16;
}

event_pump::event_pump(const dump_request& request, std::function<void()> wake,
                       const std::stop_token& stop)
    : session_(with_heartbeat_timeout(request), stop), wake_(std::move(wake)) {
  // Without the capability, MariaDB would turn its GTID events into BEGIN statements.
  session_.query(fmt::format("SET @mariadb_slave_capability = 4, @master_binlog_checksum = "
                             "'CRC32', @source_binlog_checksum = "
                             "'CRC32', @master_heartbeat_period = {0}, @source_heartbeat_period = "
                             "{0}",
                             std::chrono::nanoseconds{request.heartbeat_interval}.count()),
                 "set up the binlog dump");
  if (request.rules.filter)
    request.rules.filter->ask(session_);
  thread_ = std::jthread{[this, request](const std::stop_token& closing) {
    try {
      file_sequence sequence;
      read_server(request, read_archive(request, sequence, closing), sequence, closing);
    } catch (...) {
      const std::scoped_lock lock{mutex_};
      ended_ = std::current_exception();
    }
    wake_();
  }};
  on_stop_.emplace(stop, [this] { thread_.request_stop(); });
}

event_pump::~event_pump() {
  session_.interrupt();
}

log_point event_pump::read_archive(const dump_request& request, file_sequence& sequence,
                                   const std::stop_token& stop) {
  auto from = request.from;
  const auto& archive = request.rules.archive;
  if (!archive || from.file.empty())
    return from;
  sequence.server_id = static_cast<std::uint32_t>(
      std::stoul(session_.scalar("SELECT @@global.server_id", "identify the server")));
  byte_buffer block;
  // The server may purge more while a file is read.
  for (std::uint64_t live = 0;
       file_number(from.file) < (live = file_number(log_files(session_).front()));) {
    auto file = archive->open({from.file, request.from.file_time, live}, stop);
    if (!file.bytes)
      throw log_gap(session_, fmt::format("the job needs {}, which was purged and is not in {}",
                                          from.file, archive->name()));
    if (!request.is_preview)
      spdlog::info("reading {} from {}", from.file, archive->name());
    archived_events events{std::move(file), from, sequence, request.rules.unreadable};
    while (events.copy_next(block)) {
      throw_if_stopped(stop);
      if (block.size() >= block_bytes)
        publish(block, false, stop);
    }
    publish(block, false, stop);
    from = {.file = events.next_file(), .offset = first_event_offset};
  }
  if (!request.is_preview)
    archive->rest();
  return from;
}

void event_pump::read_server(const dump_request& request, const log_point& from,
                             file_sequence& sequence, const std::stop_token& stop) {
  MYSQL_RPL dump{.file_name = from.file.c_str(), .server_id = request.server_id};
  // The request has 32 bits for the offset. The reader skips what it has seen.
  dump.start_position =
      from.file.empty() || from.offset > UINT32_MAX ? first_event_offset : from.offset;
  const auto known = gtid_set::parse(from.file.empty() ? from.executed : "");
  auto executed = known.encoded();
  if (const auto position = known.mariadb_position(); !position.empty()) {
    session_.query(fmt::format("SET @slave_connect_state = '{}'", position),
                   "set up the binlog dump");
  } else if (from.file.empty()) {
    dump.flags = MYSQL_RPL_GTID;
    dump.gtid_set_arg = executed.data();
    dump.gtid_set_encoded_size = executed.size();
  }
  if (mysql_binlog_open(session_.handle(), &dump) != 0)
    session_.fail("open the binlog");

  event_copier copier{request.rules.unreadable};
  log_cursor cursor;
  byte_buffer block;
  packet_stream stream{session_, "read the binlog"};
  for (;;) {
    throw_if_stopped(stop);
    const auto start = block.size();
    try {
      const auto message = stream.next_start();
      if (message[0] != 0)
        fail_dump(session_, request, message);
      append_arriving(stream, message.substr(1), block);
    } catch (const failure&) {
      block.resize(start);
      publish(block, false, stop);
      throw;
    }
    const auto next = copier.seal(block, start);
    if (next.type() == event_type::format_description)
      sequence.require_follows(next);
    cursor.advance(next);
    const bool ran_dry =
        cursor.at() >= request.known_end && may_pause_after(next.type()) && !stream.has_more();
    if (ran_dry || block.size() >= block_bytes || next.type() == event_type::heartbeat)
      publish(block, ran_dry, stop);
  }
}

void event_pump::publish(byte_buffer& events, bool ran_dry, const std::stop_token& stop) {
  const bool was_full = events.size() >= block_bytes;
  bool was_empty = false;
  {
    std::unique_lock lock{mutex_};
    // A block with a huge event is handed over by itself, rather than copied onto another.
    const std::size_t room = events.size() > 2 * block_bytes ? 1 : block_bytes;
    has_room_.wait(lock, stop, [&] { return arrived_.size() < room; });
    was_empty = arrived_.size() == 0;
    if (was_empty)
      arrived_ = std::exchange(events, byte_buffer());
    else
      append(arrived_, view(events));
    ran_dry_ = ran_dry;
  }
  events.clear();
  if (was_full)
    events.reserve(block_bytes + block_bytes / 8);
  if (was_empty)
    wake_();
}

fetched_events event_pump::take() {
  const std::scoped_lock lock{mutex_};
  if (arrived_.size() == 0) {
    if (ended_)
      std::rethrow_exception(ended_);
    return {};
  }
  has_room_.notify_one();
  return {std::make_shared<byte_buffer>(std::exchange(arrived_, byte_buffer())), ran_dry_};
}

} // namespace tailrace::mysql
