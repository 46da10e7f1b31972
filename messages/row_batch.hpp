#pragma once

#include "messages/value.hpp"

#include <memory>
#include <vector>

namespace tailrace {

enum class change_kind : std::uint8_t {
  /// A row as the snapshot found it.
  read,
  insert,
  /// Always followed, in the same batch, by its `update_after`, which has the same key: a source
  /// turns an update of the key into a `remove` and an `insert`.
  update_before,
  update_after,
  remove,
  /// "Remove if present": the row may have been delivered before a crash, or never.
  purge,
};

/// How much of a row its image has. What it lacks reads as NULL.
enum class row_extent : std::uint8_t {
  whole,
  /// The key, and perhaps more.
  keyed,
  /// Not enough to tell which row it is.
  unknown,
};

/// Marks a change whose kind is not what the source logged.
enum class update_part : std::uint8_t {
  none,
  /// A `remove` that, with the `insert` after it, stands for an update of the key.
  old_key,
  /// An `insert` that stands for a whole update, whose images were logged in part.
  in_place,
  /// One image of an update, whose other image was filtered out or has another key.
  alone,
  /// On both images of an update: a new copy has found the row, and nothing was logged.
  copied,
};

/// Starts each row. Then come an 8-byte slot per column, a NULL bit per column, and the bytes of
/// the long values. A slot holds the value's 64 bits, or its offset in the row and its length.
/// Rows hold no pointers and need no alignment, so they can be copied and sent as bytes.
struct row_header {
  /// A flag: the change was made with foreign keys switched off.
  static constexpr std::uint8_t skips_cascades = 1;
  /// A flag: the row ends with a `row_origin` and its 32-bit length.
  static constexpr std::uint8_t has_origin = 2;

  /// Of the whole row.
  std::uint32_t size = 0;
  /// When the source made the change, in seconds since 1970; 0 for a snapshot row.
  std::uint32_t time = 0;
  /// An index into the batch's tables.
  std::uint16_t table = 0;
  std::uint16_t columns = 0;
  change_kind kind = change_kind::read;
  row_extent extent = row_extent::whole;
  update_part part = update_part::none;
  std::uint8_t flags = 0;
  /// Numbers the logged images of a table without a key, from 1, the same in every replay; so a
  /// sink can apply each once. 0 for other tables, and for all rows that belong to a copy.
  /// On the way into a materializer, it may name the row's holder instead.
  std::uint64_t sequence = 0;

  static constexpr std::size_t slot_offset(std::size_t column) { return 24 + 8 * column; }
  [[nodiscard]] constexpr std::size_t nulls_offset() const { return slot_offset(columns); }
  [[nodiscard]] constexpr std::size_t fixed_size() const {
    return nulls_offset() + (columns + 7U) / 8;
  }
};
static_assert(sizeof(row_header) == row_header::slot_offset(0));

/// One row image. Valid while its batch lives.
class row_view {
public:
  row_view() = default;
  explicit row_view(const char* data) : data_(data) {}

  [[nodiscard]] row_header header() const { return load<row_header>(data_); }
  [[nodiscard]] change_kind kind() const { return header().kind; }
  [[nodiscard]] std::string_view encoded() const { return {data_, header().size}; }

  /// Equal for two images of one table exactly if all their values are, byte for byte.
  [[nodiscard]] std::string_view values() const {
    const auto rest = encoded().substr(sizeof(row_header));
    return has_origin() ? rest.substr(0, rest.size() - origin().size() - 4) : rest;
  }

  [[nodiscard]] bool has_origin() const { return (header().flags & row_header::has_origin) != 0; }

  /// For `row_origin::decode`; empty if it has none.
  [[nodiscard]] std::string_view origin() const {
    if (!has_origin())
      return {};
    const auto* length = data_ + header().size - 4;
    return {length - load<std::uint32_t>(length), length};
  }

  /// Tells whether the image shows the row as it is after the change, rather than before.
  [[nodiscard]] bool is_present() const {
    return kind() == change_kind::read || kind() == change_kind::insert ||
           kind() == change_kind::update_after;
  }

  [[nodiscard]] bool is_null(std::size_t column) const {
    return (data_[header().nulls_offset() + column / 8] >> column % 8 & 1) != 0;
  }

  /// @pre The column is not NULL, and `type` is its type.
  [[nodiscard]] value get(std::size_t column, const column_type& type) const {
    const auto slot = load<std::uint64_t>(data_ + row_header::slot_offset(column));
    if (!type.holds_bytes())
      return {.bits = slot};
    return {.bytes = {data_ + (slot & 0xffff'ffff), slot >> 32}};
  }

private:
  const char* data_ = nullptr;
};

/// Bytes that no longer change, so that copies share them.
class shared_bytes {
public:
  shared_bytes() = default;
  explicit shared_bytes(byte_buffer bytes)
      : owner_(std::make_shared<const byte_buffer>(std::move(bytes))), all_(view(*owner_)) {}

  [[nodiscard]] const char* data() const { return all_.data(); }
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] std::size_t capacity() const { return owner_ ? owner_->capacity() : 0; }
  friend std::string_view view(const shared_bytes& bytes) { return bytes.all_; }

private:
  std::shared_ptr<const byte_buffer> owner_;
  std::string_view all_;
};

/// Rows of any tables, in order, in one contiguous buffer. Immutable once built.
struct row_batch {
  class iterator {
  public:
    explicit iterator(const char* at) : at_(at) {}
    row_view operator*() const { return row_view{at_}; }
    iterator& operator++() {
      at_ += row_view{at_}.header().size;
      return *this;
    }
    bool operator==(const iterator&) const = default;

  private:
    const char* at_;
  };

  shared_bytes bytes;
  /// The tables that have rows here.
  std::vector<table_ref> tables;
  /// The number of rows, counting the two images of an update once.
  std::size_t changes = 0;
  /// Some image is not `whole`.
  bool has_partial_rows = false;

  [[nodiscard]] iterator begin() const { return iterator{bytes.data()}; }
  [[nodiscard]] iterator end() const { return iterator{bytes.data() + bytes.size()}; }
  [[nodiscard]] const table_ref& table_of(row_view row) const { return tables[row.header().table]; }

  /// What the batch counts for against a mailbox limit.
  [[nodiscard]] std::size_t footprint() const { return sizeof(row_batch) + bytes.capacity(); }
};

using batch_ref = std::shared_ptr<const row_batch>;

} // namespace tailrace
