#include "state/checkpoint_store.hpp"

#include "messages/failure.hpp"
#include "state/ahead_set.hpp"
#include "state/bulk_write.hpp"
#include "state/pinned_blobs.hpp"
#include "state/state_folder.hpp"
#include "state/sync_chain.hpp"

#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <algorithm>

namespace tailrace {
namespace {

namespace fs = std::filesystem;
using state_files::damaged;
using state_files::inaccessible;

constexpr auto format_key = "format";
constexpr auto checkpoint_key = "checkpoint";
constexpr auto drafts_folder = "drafts";

/// From this size on, a checkpoint is worth the further syncs that writing it in bulk takes.
constexpr std::size_t bulk_bytes = std::size_t{1} << 20;

std::string prefix_of(const std::string& operator_id) {
  return "state/" + operator_id + "/";
}

void check(const rocksdb::Status& status, const fs::path& folder) {
  if (status.IsIOError() && !status.IsPathNotFound())
    throw inaccessible(folder, status.ToString());
  if (!status.ok())
    throw damaged(folder, status.ToString());
}

/// About the size of the batch that makes the changes, if that is under `limit`.
std::size_t bytes_of(const write_parts& parts, std::size_t limit = SIZE_MAX) {
  constexpr std::size_t record_bytes = 16;
  std::size_t bytes = 0;
  for (const auto& [prefix, changes] : parts)
    for (auto each = changes->begin(); each != changes->end() && bytes < limit; ++each)
      bytes += record_bytes + prefix.size() + each->first.size() +
               (each->second ? each->second->size() : 0);
  return bytes;
}

rocksdb::WriteBatch batch_of(const write_parts& parts, const fs::path& folder) {
  // Growing by doubling would take up to three times the room.
  constexpr std::size_t room_for_link = 128;
  rocksdb::WriteBatch batch{bytes_of(parts) + room_for_link};
  std::string key;
  for (const auto& [prefix, changes] : parts)
    for (const auto& [name, content] : *changes)
      check(add_change(batch, key.assign(prefix).append(name), content), folder);
  return batch;
}

/// Keeps memory small; most jobs make only a few small writes a second.
rocksdb::Options small_database_options() {
  rocksdb::Options options;
  options.write_buffer_size = std::size_t{4} << 20;
  // Writes in bulk go straight to the last level. The levels above take their sizes from that, or
  // else what is erased there would stay until they were full.
  options.level_compaction_dynamic_level_bytes = true;
  options.max_bytes_for_level_base = std::size_t{24} << 20;
  options.target_file_size_base = std::size_t{4} << 20;
  options.target_file_size_multiplier = 2;
  // Pages and batches come compressed.
  options.compression = rocksdb::kNoCompression;
  // The batches of an outbox are soon erased, and need no part in compactions.
  options.enable_blob_files = true;
  options.min_blob_size = std::size_t{32} << 10;
  options.max_open_files = 256;
  // Whoever copies a folder that is in use reads it whole.
  options.max_manifest_file_size = std::size_t{4} << 20;
  options.info_log_level = rocksdb::InfoLogLevel::HEADER_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.max_file_opening_threads = 1;
  options.allow_fallocate = false;
  options.avoid_flush_during_recovery = true;
  // The default would silently go back to an older checkpoint at a damaged record.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(std::size_t{4} << 20);
  table.cache_index_and_filter_blocks = true;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.partition_filters = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

} // namespace

class checkpoint_store::database {
public:
  database(const fs::path& folder, std::function<void()> confirm)
      : folder_(folder), confirm_(std::move(confirm)), lock_(state_files::lock(folder)) {
    // The marker is made once the database has its format record. Without it, a missing database
    // is a first start that was cut short; with it, a missing database is damage.
    const bool is_new = !fs::exists(folder / state_files::marker);
    auto options = small_database_options();
    options.create_if_missing = is_new;
    sync_old_logs();
    open([&](const auto& path, auto** opened) { return rocksdb::DB::Open(options, path, opened); });
    if (is_new && !find(format_key)) {
      rocksdb::WriteBatch first;
      check(first.Put(format_key, std::to_string(state_format)), folder_);
      check(first.Put(checkpoint_key, "0"), folder_);
      write_synced(first);
    }
    if (is_new)
      fs::create_directory(folder / state_files::marker);
  }

  database(const fs::path& folder, read_only /*unused*/) : folder_(folder) {
    state_files::require_state(folder);
    auto options = small_database_options();
    // Files that are open outlast the job's compactions.
    options.max_open_files = -1;
    allow_many_open_files();
    state_files::read_steadily(folder, [&] {
      open([&](const auto& path, auto** opened) {
        environment_ = pin_blob_files(path);
        options.env = environment_.get();
        return rocksdb::DB::OpenForReadOnly(options, path, opened);
      });
    });
  }

  ~database() {
    // The log has every version of each entry, and the next start would read them all.
    constexpr std::uint64_t worth_flushing = 10'000;
    if (std::uint64_t entries = 0;
        lock_ &&
        db_->GetIntProperty(rocksdb::DB::Properties::kNumEntriesActiveMemTable, &entries) &&
        entries > worth_flushing)
      db_->Flush({}).PermitUncheckedError();
  }

  database(const database&) = delete;
  database& operator=(const database&) = delete;

  [[nodiscard]] bool is_read_only() const { return !lock_; }
  [[nodiscard]] rocksdb::DB& rocks() const { return *db_; }

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const {
    std::string content;
    const auto status = db_->Get({}, key, &content);
    if (status.IsNotFound())
      return std::nullopt;
    check(status, folder_);
    return content;
  }

  [[nodiscard]] checkpoint_id stored_checkpoint() const {
    const auto id = find(checkpoint_key);
    // Only the first write has the format.
    if (!id || !find(format_key))
      throw damaged(folder_, "its checkpoints are missing");
    return std::stoull(*id);
  }

  /// Syncs all earlier writes too.
  void write_synced(rocksdb::WriteBatch& batch) {
    write_linked([&](const sync_chain& chain) {
      chain.link(batch);
      rocksdb::WriteOptions synced;
      synced.sync = true;
      return db_->Write(synced, &batch);
    });
  }

  /// Likewise.
  void write_synced(write_parts parts) {
    write_linked([&](const sync_chain& chain) {
      const auto link = chain.link();
      parts.emplace_back("", &link);
      return write_in_bulk(*db_, parts, folder_ / drafts_folder);
    });
  }

  /// Deletes the files that lie within folders which `changes` have erased for good. Compactions
  /// would take long to get there.
  void free_discarded(const std::string& prefix, const state_delta& changes) {
    for (const auto& [name, content] : changes) {
      if (content || !name.ends_with('/'))
        continue;
      const auto first = prefix + name;
      const auto beyond = first_beyond(first);
      const rocksdb::Slice begin{first};
      const rocksdb::Slice end{beyond};
      check(rocksdb::DeleteFilesInRange(db_.get(), db_->DefaultColumnFamily(), &begin, &end, false),
            folder_);
    }
  }

private:
  void write_linked(const std::function<rocksdb::Status(const sync_chain&)>& write) {
    const std::scoped_lock lock{chain_mutex_};
    rocksdb::Status status;
    try {
      status = write(*chain_);
      if (status.ok())
        chain_->note_synced();
    } catch (const fs::filesystem_error& error) {
      status = rocksdb::Status::IOError(error.code().message());
    }
    // A successor removes the folder, which is then no news.
    if (confirm_)
      confirm_();
    check(status, folder_);
  }

  /// A process that was killed may have left writes that only the kernel has. RocksDB would read
  /// them, and then sync only its new log.
  void sync_old_logs() const {
    std::error_code missing;
    for (const auto& file : fs::directory_iterator{folder_ / state_files::database, missing})
      if (file.path().extension() == ".log")
        sync_path(file);
  }

  void open(const std::function<rocksdb::Status(const std::string&, rocksdb::DB**)>& opener) {
    db_.reset();
    chain_.emplace(folder_);
    rocksdb::DB* opened = nullptr;
    check(opener(folder_ / state_files::database, &opened), folder_);
    db_.reset(opened);
    if (const auto format = find(format_key); format && format != std::to_string(state_format))
      throw state_files::unusable(
          folder_,
          fmt::format("it has format {}, and this tailrace reads format {}", *format, state_format))
          .remedy("run the release that wrote it, or a later one");
    chain_->verify(*db_);
  }

  fs::path folder_;
  std::function<void()> confirm_;
  /// Null if it is read-only.
  std::unique_ptr<open_file> lock_;
  /// Null unless it is.
  std::unique_ptr<rocksdb::Env> environment_;
  std::unique_ptr<rocksdb::DB> db_;
  std::mutex chain_mutex_;
  std::optional<sync_chain> chain_;
};

checkpoint_store::checkpoint_store(fs::path folder, std::function<void()> confirm)
    : folder_(std::move(folder)) {
  try {
    db_ = std::make_unique<database>(folder_, std::move(confirm));
  } catch (const fs::filesystem_error& error) {
    throw inaccessible(folder_, error.code().message());
  }
  latest_ = db_->stored_checkpoint();
}

checkpoint_store::checkpoint_store(fs::path folder, read_only /*unused*/)
    : folder_(std::move(folder)) {
  try {
    db_ = std::make_unique<database>(folder_, read_only{});
  } catch (const fs::filesystem_error& error) {
    throw state_files::unusable(folder_, error.code().message()).remedy("run this as its owner");
  }
  latest_ = db_->stored_checkpoint();
}

checkpoint_store::~checkpoint_store() = default;

std::optional<std::string> checkpoint_store::get(const std::string& operator_id,
                                                 std::string_view name) const {
  return db_->find(prefix_of(operator_id).append(name));
}

void checkpoint_store::visit(const std::string& operator_id, const std::string& prefix,
                             const visitor& see, const std::string& from) const {
  const auto own = prefix_of(operator_id);
  // Without the bound, a search would step over every erased entry that follows.
  const auto end = first_beyond(own + prefix);
  const rocksdb::Slice bound{end};
  rocksdb::ReadOptions bounded;
  bounded.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> entry{db_->rocks().NewIterator(bounded)};
  for (entry->Seek(own + std::max(prefix, from));
       entry->Valid() &&
       see(entry->key().ToStringView().substr(own.size()), entry->value().ToStringView());)
    entry->Next();
  check(entry->status(), folder_);
}

void checkpoint_store::write_ahead(const std::string& operator_id, const state_delta& changes) {
  auto batch = batch_of({{prefix_of(operator_id), &changes}}, folder_);
  check(db_->rocks().Write({}, &batch), folder_);
}

void checkpoint_store::sync() {
  rocksdb::WriteBatch nothing;
  db_->write_synced(nothing);
}

std::shared_ptr<number_set> checkpoint_store::open_set(const std::string& operator_id,
                                                       const std::string& prefix) {
  const std::scoped_lock lock{sets_mutex_};
  auto& known = sets_[prefix_of(operator_id) + prefix];
  auto set = known.lock();
  if (!set)
    known = set = std::make_shared<ahead_set>(ahead_state{*this, operator_id}, prefix);
  return set;
}

void checkpoint_store::save(checkpoint_id id, const checkpoint_delta& delta,
                            const std::vector<sealed_state>& keyed) {
  const state_delta number{{checkpoint_key, std::to_string(id)}};
  write_parts parts{{"", &number}};
  for (const auto& [operator_id, changes] : delta)
    parts.emplace_back(prefix_of(operator_id), &changes);
  for (const auto& [operator_id, changes] : keyed)
    parts.emplace_back(prefix_of(operator_id), changes.get());
  std::ranges::stable_sort(parts, {}, &write_parts::value_type::first);
  // A table file takes no key twice, and so no operator.
  if (!db_->is_read_only() && bytes_of(parts, bulk_bytes) >= bulk_bytes &&
      std::ranges::adjacent_find(parts, {}, &write_parts::value_type::first) == parts.end()) {
    db_->write_synced(std::move(parts));
  } else {
    auto batch = batch_of(parts, folder_);
    db_->write_synced(batch);
  }
  latest_ = id;
  for (const auto& [operator_id, changes] : keyed)
    db_->free_discarded(prefix_of(operator_id), *changes);
}

} // namespace tailrace
