#include "state/sync_chain.hpp"

#include "state/state_folder.hpp"

#include <rocksdb/db.h>

#include <charconv>
#include <fcntl.h>

namespace tailrace {
namespace {

constexpr std::string_view key_prefix = "synced/";

std::string key_of(std::uint64_t number) {
  return fmt::format("{}{}", key_prefix, number);
}

/// Twice, so that a torn write tells of nothing.
std::string witness_text(std::uint64_t number) {
  return fmt::format("{0:020} {0:020}\n", number);
}

std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

} // namespace

sync_chain::sync_chain(std::filesystem::path folder) : folder_(std::move(folder)) {
  const auto text = content_of(folder_ / state_files::witness).value_or("");
  if (const auto number = leading_number(text); text == witness_text(number))
    last_ = number;
}

void sync_chain::verify(rocksdb::DB& database) {
  std::vector<std::uint64_t> found;
  const std::unique_ptr<rocksdb::Iterator> entry{database.NewIterator({})};
  for (entry->Seek(key_prefix); entry->Valid() && entry->key().starts_with(key_prefix);
       entry->Next())
    found.push_back(leading_number(entry->key().ToStringView().substr(key_prefix.size())));
  if (!entry->status().ok())
    throw state_files::damaged(folder_, entry->status().ToString());
  const auto stored = found.empty() ? 0 : found.front();
  if (found.size() > 1 || stored < last_)
    throw state_files::damaged(
        folder_, fmt::format("it has lost checkpoints that were on disk: a .log file in {}/ was "
                             "deleted, cut short or overwritten",
                             state_files::database));
  last_ = stored;
}

void sync_chain::link(rocksdb::WriteBatch& batch) const {
  // Unlike `Delete`, this leaves nothing behind once it has met its key.
  invariant(batch.Put(key_of(last_ + 1), {}).ok() &&
                (last_ == 0 || batch.SingleDelete(key_of(last_)).ok()),
            "a batch has no limit");
}

state_delta sync_chain::link() const {
  return {{key_of(last_ + 1), ""}, {key_of(last_), std::nullopt}};
}

void sync_chain::note_synced() {
  ++last_;
  if (!witness_)
    witness_.emplace(folder_ / state_files::witness, O_WRONLY | O_CREAT);
  witness_->write_from_start(witness_text(last_));
}

} // namespace tailrace
