#include "state/bulk_write.hpp"

#include <rocksdb/db.h>
#include <rocksdb/sst_file_writer.h>

#include <algorithm>

namespace tailrace {
namespace {

namespace fs = std::filesystem;
using change_place = state_delta::const_iterator;

/// From the first large value to after the last, if they are worth a file of their own. The pages
/// of a copy overlap nothing, so such a file goes to the last level and is never compacted.
std::pair<change_place, change_place> stretch_of_pages(const state_delta& changes) {
  constexpr std::size_t large_value = 1024;
  constexpr std::size_t worth_a_file = std::size_t{1} << 20;
  std::pair stretch{changes.end(), changes.end()};
  std::size_t bytes = 0;
  for (auto each = changes.begin(); each != changes.end(); ++each) {
    if (const auto& content = each->second; content && content->size() >= large_value) {
      stretch = {bytes == 0 ? each : stretch.first, std::next(each)};
      bytes += content->size();
    }
  }
  return bytes >= worth_a_file ? stretch : std::pair{changes.end(), changes.end()};
}

/// Does nothing after its first failure.
class table_files {
public:
  table_files(const rocksdb::Options& options, fs::path folder)
      : writer_({}, options, nullptr, false), folder_(std::move(folder)) {}

  void add(const std::string& prefix, change_place begin, change_place end) {
    for (; begin != end && status.ok(); ++begin) {
      if (!std::exchange(is_open_, true))
        status = writer_.Open(names.emplace_back(folder_ / std::to_string(names.size())));
      if (status.ok())
        status = add_change(writer_, key_.assign(prefix).append(begin->first), begin->second);
    }
  }

  void end_file() {
    if (std::exchange(is_open_, false) && status.ok())
      status = writer_.Finish();
  }

  rocksdb::Status status;
  std::vector<std::string> names;

private:
  rocksdb::SstFileWriter writer_;
  fs::path folder_;
  std::string key_;
  bool is_open_ = false;
};

/// Some file systems have no hard links, and RocksDB does not know all their ways of saying so.
bool can_link(const std::string& file) {
  std::error_code error;
  fs::create_hard_link(file, file + ".link", error);
  return !error;
}

} // namespace

std::string first_beyond(std::string prefix) {
  prefix.erase(prefix.find_last_not_of('\xff') + 1);
  prefix.back() = static_cast<char>(prefix.back() + 1);
  return prefix;
}

rocksdb::Status write_in_bulk(rocksdb::DB& database, const write_parts& parts,
                              const fs::path& drafts) {
  // What a crash has left may be linked to a file of the database, and must not be overwritten.
  fs::remove_all(drafts);
  fs::create_directory(drafts);
  table_files files{database.GetOptions(), drafts};
  for (const auto& [prefix, changes] : parts) {
    const auto [first, end] = stretch_of_pages(*changes);
    files.add(prefix, changes->begin(), first);
    if (first == end)
      continue;
    files.end_file();
    files.add(prefix, first, end);
    files.end_file();
    files.add(prefix, end, changes->end());
  }
  files.end_file();
  auto status = files.status;
  if (status.ok())
    status = database.Flush({});
  rocksdb::IngestExternalFileOptions moving;
  moving.move_files = status.ok() && can_link(files.names.front());
  moving.write_global_seqno = false;
  if (status.ok())
    status = database.IngestExternalFile(files.names, moving);
  std::error_code left_for_the_next;
  fs::remove_all(drafts, left_for_the_next);
  return status;
}

} // namespace tailrace
