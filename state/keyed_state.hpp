#pragma once

#include "state/state_store.hpp"

namespace tailrace {

/// An operator's state that may exceed memory. Reads see the last checkpoint with the changes since
/// laid over it; the changes reach disk only as part of a checkpoint. Used by one thread.
class keyed_state {
public:
  /// `store` must outlive it.
  keyed_state(state_store& store, std::string operator_id)
      : store_(store), operator_id_(std::move(operator_id)) {
    store_.claim(operator_id_);
  }

  /// @pre `name` does not end in a slash.
  void put(std::string name, std::string content) { change(std::move(name), std::move(content)); }
  void erase(std::string name) { change(std::move(name), std::nullopt); }

  [[nodiscard]] std::optional<std::string> get(const std::string& name) const;

  /// Erases all that starts with `folder`. @pre It ends in a slash, and is never used again.
  void discard(const std::string& folder);

  /// The entries that start with `prefix`; none if there are more than `limit`.
  [[nodiscard]] std::optional<state_map> scan(const std::string& prefix, std::size_t limit) const;

  struct page {
    state_map entries;
    /// Where the next page starts, unless this is the last.
    std::optional<std::string> next;
  };

  /// Some entries that start with `prefix`, from the name `from` on: at most `limit`, and fewer if
  /// they are large.
  [[nodiscard]] page read_page(const std::string& prefix, const std::string& from,
                               std::size_t limit) const;

  /// Writes to disk at once. For filling a folder that no checkpoint refers to yet.
  void write_aside(const state_delta& changes) { store_.write_ahead(operator_id_, changes); }

  /// About how much memory the changes take that are held for the next checkpoint.
  [[nodiscard]] std::size_t unsaved_bytes() const { return open_bytes_; }

  /// The changes for the checkpoint that is under way. @pre The one before it is stored.
  sealed_state seal();

  /// That checkpoint is stored, so they need not be held any longer.
  void release();

private:
  void change(std::string name, std::optional<std::string> content);

  state_store& store_;
  std::string operator_id_;
  /// Perhaps not stored yet.
  std::shared_ptr<const state_delta> sealed_ = std::make_shared<const state_delta>();
  state_delta open_;
  std::size_t open_bytes_ = 0;
};

} // namespace tailrace
