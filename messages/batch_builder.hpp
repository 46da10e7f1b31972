#pragma once

#include "messages/row_batch.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>

namespace tailrace {

/// Fills a batch. Rows are written in place through a `row_writer`, or copied from other batches.
class batch_builder {
public:
  /// Makes room for `bytes` of rows at once.
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }

  /// The index that rows of `table` have in this batch.
  /// @post The caller adds at least one such row.
  std::uint16_t table_index(const table_ref& table);

  /// Copies `row`, which is of `table`, as a change of `kind`.
  void add(const table_ref& table, row_view row, change_kind kind, std::uint64_t sequence = 0);
  void add(const table_ref& table, row_view row) {
    add(table, row, row.kind(), row.header().sequence);
  }

  /// Copies `row` under `header`, whose `table` the caller has set; its size and flags stay.
  void add(row_view row, row_header header);

  /// The row that began when `size()` was `offset`. Valid until the next row is added.
  [[nodiscard]] row_view row_at(std::size_t offset) const {
    return row_view{bytes_.data() + offset};
  }

  /// Turns the update that begins at `offset` into a `remove` and an `insert`.
  void split_update(std::size_t offset);

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::size_t changes() const { return batch_.changes; }

  /// Hands over the batch, or null if it has no rows, and starts a new one.
  batch_ref finish();

private:
  friend class row_writer;

  void count(const row_header& added) {
    batch_.changes += added.kind == change_kind::update_before ? 0 : 1;
    batch_.has_partial_rows |= added.extent != row_extent::whole;
  }

  /// Grows the buffer to at least `capacity`, keeping `used` bytes though they exceed its size.
  void grow(std::size_t used, std::size_t capacity);

  /// Without its bytes, which may still change.
  row_batch batch_;
  byte_buffer bytes_;
  boost::unordered_flat_map<const table_schema*, std::uint16_t> indexes_;
};

/// Writes one row at the end of a batch. Set every column once, in order, then `commit`;
/// a row that is not committed leaves no trace. Inline, because it runs for every value.
class row_writer {
public:
  /// `header.size` is filled in by `commit`.
  row_writer(batch_builder& out, row_header header)
      : out_(out), header_(header), row_(out.bytes_.end()),
        room_(out.bytes_.capacity() - out.size()) {
    header_.flags &= ~row_header::has_origin;
    extend(header.fixed_size());
    for (auto at = header.nulls_offset(); at < size_; at += 8)
      std::memset(row_ + at, 0, 8);
  }

  void set_null(std::size_t column) {
    set_bits(column, 0);
    auto& flags = row_[header_.nulls_offset() + column / 8];
    flags = static_cast<char>(flags | 1 << column % 8);
  }

  void set_bits(std::size_t column, std::uint64_t bits) {
    std::memcpy(row_ + row_header::slot_offset(column), &bits, sizeof bits);
  }

  /// Gives the column `size` bytes, which the caller fills before setting another column.
  char* allocate(std::size_t column, std::size_t size) {
    const auto offset = size_;
    extend(size);
    set_bits(column, std::uint64_t{size} << 32 | offset);
    return row_ + offset;
  }

  void set_bytes(std::size_t column, std::string_view bytes) {
    bytes.copy(allocate(column, bytes.size()), bytes.size());
  }

  void set(std::size_t column, const column_type& type, value value) {
    if (type.holds_bytes())
      set_bytes(column, value.bytes);
    else
      set_bits(column, value.bits);
  }

  /// After the last column. Does nothing if `encoded` is empty.
  void set_origin(std::string_view encoded) {
    if (encoded.empty())
      return;
    const auto length = static_cast<std::uint32_t>(encoded.size());
    extend(encoded.size() + sizeof length);
    encoded.copy(row_ + size_ - sizeof length - length, length);
    std::memcpy(row_ + size_ - sizeof length, &length, sizeof length);
    header_.flags |= row_header::has_origin;
  }

  void commit() {
    if (size_ > UINT32_MAX) [[unlikely]]
      refuse_size(size_);
    header_.size = static_cast<std::uint32_t>(size_);
    std::memcpy(row_, &header_, sizeof header_);
    out_.bytes_.resize(out_.size() + size_);
    out_.count(header_);
  }

private:
  /// Room past the row's end, so that the NULL bits can be cleared a word at a time.
  static constexpr std::size_t slack = 8;

  [[noreturn]] static void refuse_size(std::size_t size);

  void extend(std::size_t bytes) {
    if (size_ + bytes + slack > room_) [[unlikely]] {
      out_.grow(out_.size() + size_, out_.size() + size_ + bytes + slack);
      row_ = out_.bytes_.end();
      room_ = out_.bytes_.capacity() - out_.size();
    }
    size_ += bytes;
  }

  batch_builder& out_;
  row_header header_;
  char* row_;
  std::size_t room_;
  std::size_t size_ = 0;
};

/// Deals the rows of `batch` into `parts` batches, null where empty, keeping their order.
/// `part_of` is not asked about an `update_after`, which stays with its `update_before`.
std::vector<batch_ref> split(const batch_ref& batch, std::size_t parts,
                             const std::function<std::size_t(row_view)>& part_of);

} // namespace tailrace
