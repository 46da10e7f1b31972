#pragma once

#include "state/state_store.hpp"

#include <variant>

namespace tailrace::cluster {

// The members of `state_store`, as values that cross nodes.

struct get_entry {
  std::string name;
};

/// At most `limit` entries, and fewer if they are large.
struct get_page {
  std::string prefix;
  std::string from;
  std::size_t limit = 0;
};

struct write_entries {
  state_delta changes;
};

struct sync_state {};

struct use_set {
  enum class action : std::uint8_t { insert, erase, clear, contains, is_unused };
  std::string prefix;
  action what = action::contains;
  /// Those to look for.
  std::vector<std::uint64_t> numbers;
  /// Those to insert or erase: see `pack_set`.
  std::string packed;
};

/// As the bytes of a `run_page`, in which the keys of a chunk take next to no room.
std::string pack_set(std::vector<std::uint64_t> numbers);
std::vector<std::uint64_t> unpack_set(std::string packed);

struct state_request {
  std::string operator_id;
  std::variant<get_entry, get_page, write_entries, sync_state, use_set> what;
};

struct state_reply {
  /// The entry or the page.
  std::vector<std::pair<std::string, std::string>> entries;
  /// Where the next page starts, unless this is the last.
  std::optional<std::string> next;
  /// What a set was asked.
  std::vector<bool> truths;
};

/// Answers one worker's requests from the job's store. Used by one thread.
class state_service {
public:
  explicit state_service(std::shared_ptr<state_store> store) : store_(std::move(store)) {}

  state_reply serve(state_request request);

private:
  state_reply serve(const std::string& owner, const get_entry& request);
  state_reply serve(const std::string& owner, const get_page& request);
  state_reply serve(const std::string& owner, const write_entries& request);
  state_reply serve(const std::string& owner, sync_state request);
  state_reply serve(const std::string& owner, use_set request);

  std::shared_ptr<state_store> store_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<number_set>> sets_;
};

} // namespace tailrace::cluster
