#include "connectors/mysql/snapshot/binary_result.hpp"

#include "messages/packing.hpp"

#include <utility>

namespace tailrace::mysql {
namespace {

binary_result::column column_of(std::string_view definition) {
  // It ends with the type, two bytes of flags, the scale and two bytes that are unused.
  constexpr std::size_t tail = 6;
  if (definition.size() < tail)
    malformed_result("a column's definition is too short");
  result_reader in{definition.substr(definition.size() - tail)};
  return {static_cast<enum_field_types>(in.read<std::uint8_t>()),
          (in.read<std::uint16_t>() & UNSIGNED_FLAG) != 0};
}

} // namespace

void malformed_result(std::string_view cause) {
  throw failure{fault::permanent, "cannot read the server's answer to a SELECT"}
      .cause("{}", cause)
      .remedy("connect to the server itself, if a proxy stands before it");
}

binary_result::binary_result(connection& session, std::string_view sql, const std::string& purpose)
    : statement_(session, sql, purpose), stream_(session, purpose) {
  byte_buffer execute;
  pack_number(execute, std::uint8_t{COM_STMT_EXECUTE});
  pack_number(execute, static_cast<std::uint32_t>(statement_.handle()->stmt_id));
  pack_number(execute, std::uint8_t{CURSOR_TYPE_NO_CURSOR});
  pack_number(execute, std::uint32_t{1}); // How many times.
  stream_.send(view(execute));
  for (auto count = result_reader{next_message()}.packed(); count > 0; --count)
    columns_.push_back(column_of(next_message()));
  if ((session.handle()->server_capabilities & CLIENT_DEPRECATE_EOF) == 0)
    next_message();
}

binary_result::~binary_result() {
  try {
    while (next()) {
    }
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): nobody wants these rows.
  }
}

std::optional<binary_result::row> binary_result::next() {
  // Whatever is thrown ends the result too.
  if (std::exchange(has_ended_, true))
    return std::nullopt;
  const auto message = next_message();
  if (message[0] != 0)
    return std::nullopt;
  has_ended_ = false;
  return row{message, columns_.size()};
}

std::string_view binary_result::next_message() {
  const auto message = stream_.next();
  if (message[0] == '\xff') [[unlikely]]
    stream_.fail(packet_stream::error_in(message).value_or(packet_stream::error{}));
  return message;
}

} // namespace tailrace::mysql
