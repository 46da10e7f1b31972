#include "state/row_spool.hpp"

namespace tailrace {
namespace {

struct record {
  log_offset from;
  std::size_t bytes = 0;
  std::size_t changes = 0;
};

/// Small batches come back joined, up to about this size.
constexpr std::size_t joined_bytes = std::size_t{256} << 10;

} // namespace

void row_spool::push(const row_batch& rows, log_offset from) {
  const record next{from, rows.bytes.size(), rows.changes};
  file_.write(tail_, {reinterpret_cast<const char*>(&next), sizeof next});
  file_.write(tail_ + sizeof next, view(rows.bytes));
  tail_ += sizeof next + next.bytes;
}

batch_ref row_spool::pop(log_offset before) {
  auto rows = std::make_shared<row_batch>();
  rows->tables = {table_};
  byte_buffer bytes;
  for (record next; head_ < tail_ && bytes.size() < joined_bytes;
       head_ += sizeof next + next.bytes) {
    file_.read(head_, {reinterpret_cast<char*>(&next), sizeof next});
    if (next.from >= before)
      break;
    bytes.resize(bytes.size() + next.bytes);
    file_.read(head_ + sizeof next, {bytes.end() - next.bytes, next.bytes});
    rows->changes += next.changes;
  }
  rows->bytes = shared_bytes{std::move(bytes)};
  return rows->changes > 0 ? rows : nullptr;
}

} // namespace tailrace
