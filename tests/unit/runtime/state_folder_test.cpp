#include "state/checkpoint_store.hpp"

#include "messages/failure.hpp"
#include "state/savepoint.hpp"
#include "state/state_folder.hpp"
#include "support/files.hpp"
#include "support/wait.hpp"

#include <catch2/catch.hpp>

#include <set>
#include <thread>

namespace tailrace::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

std::vector<fs::path> files_of(const fs::path& state, std::string_view extension) {
  std::set<fs::path> found;
  for (const auto& file : fs::directory_iterator{state / "checkpoints"})
    if (file.path().extension() == extension && file.file_size() > 0)
      found.insert(file);
  return {found.begin(), found.end()};
}

/// Checkpoint 1 is in a table file, 2 and 3 are in one log, and 4 and 5 in another.
void fill(const fs::path& state) {
  state_delta many;
  for (int i = 0; i < 11'000; ++i)
    many[std::to_string(i)] = "x";
  checkpoint_store{state}.save(1, {{"many", many}});
  for (const checkpoint_id id : {2, 4}) {
    checkpoint_store store{state};
    store.save(id, {{"op", {{std::to_string(id), "x"}}}});
    store.save(id + 1, {{"op", {{std::to_string(id + 1), "x"}}}});
  }
  REQUIRE(files_of(state, ".sst").size() == 1);
  REQUIRE(files_of(state, ".log").size() == 2);
}

} // namespace

TEST_CASE("a log that has lost checkpoints is damage, though table files hold older ones") {
  const std::size_t which = GENERATE(0, 1);
  const std::string damage = GENERATE("deleted", "emptied", "cut", "zeroed", "overwritten");
  CAPTURE(which, damage);
  const temp_dir folder;
  const auto state = folder / "state";
  fill(state);
  const auto log = files_of(state, ".log")[which];
  const auto sound = read_file(log);
  if (damage == "deleted")
    fs::remove(log);
  else if (damage == "emptied" || damage == "cut")
    fs::resize_file(log, damage == "cut" ? sound.size() - 1 : 0);
  else
    write_file(log, std::string(sound.size(), damage == "zeroed" ? '\0' : 'j'));

  CHECK_THROWS_WITH((checkpoint_store{state, checkpoint_store::read_only{}}), Contains("backup"));
  CHECK_THROWS_WITH(start_state_from(state, folder / "copy"), Contains("backup"));
  for (int attempt = 0; attempt < 2; ++attempt)
    CHECK_THROWS_WITH(checkpoint_store{state}, Contains("backup"));
}

TEST_CASE("what a kill or a loss of power leaves is no damage") {
  const temp_dir folder;
  const auto state = folder / "state";
  fill(state);
  const auto witness = read_file(state / "synced");
  std::uintmax_t synced_bytes = 0;
  {
    checkpoint_store store{state};
    store.save(6, {});
    synced_bytes = fs::file_size(files_of(state, ".log").back());
    store.write_ahead("op", {{"ahead", std::string(100, 'x')}});
  }
  const auto log = files_of(state, ".log").back();
  checkpoint_id expected = 6;

  SECTION("writes that were never synced are lost") {
    fs::resize_file(log, synced_bytes + GENERATE(0, 3, 50));
  }
  SECTION("a checkpoint is cut short") {
    fs::resize_file(log, synced_bytes - 5);
    write_file(state / "synced", witness);
    expected = 5;
  }
  SECTION("the count of synced writes is old, torn or lost") {
    const auto torn = "9" + witness.substr(1);
    write_file(state / "synced",
               GENERATE_COPY(as<std::string>{}, witness, torn, "", std::string(42, '\0')));
  }
  CHECK(checkpoint_store{state}.latest() == expected);
  checkpoint_store{state}.save(7, {});
  CHECK(checkpoint_store{state}.latest() == 7);
}

TEST_CASE("a savepoint is a state folder of its own, which says that it is one") {
  const temp_dir folder;
  fill(folder / "state");
  checkpoint_store store{folder / "state"};
  store.write_ahead("op", {{"ahead", "y"}});
  write_savepoint(store.folder(), folder / "new/savepoint/");
  store.save(6, {{"many", {{"7", std::nullopt}}}});
  CHECK_FALSE(store.get("job.run", "savepoint"));
  CHECK(fs::status(folder / "new/savepoint").permissions() == fs::perms::owner_all);
  CHECK_THROWS_WITH(write_savepoint(store.folder(), folder / "new/savepoint"),
                    Contains("never overwrites"));
  CHECK_THROWS_WITH(start_state_from(store.folder(), folder / "job"), Contains("is running"));
  CHECK_THROWS_WITH(start_state_from(folder / "new", folder / "job"), Contains("no job's state"));

  start_state_from(folder / "new/savepoint", folder / "job");
  fs::remove_all(folder / "new");
  const checkpoint_store restored{folder / "job"};
  CHECK(restored.latest() == 5);
  CHECK(restored.get("job.run", "savepoint") == "");
  CHECK(restored.get("op", "ahead") == "y");
  CHECK(restored.load("many").size() == 11'000);
}

TEST_CASE("every copy of state counts as a savepoint, and keeps the age of an earlier one") {
  const temp_dir folder;
  checkpoint_store{folder / "plain"}.save(1, {});
  start_state_from(folder / "plain", folder / "started");
  checkpoint_store started{folder / "started"};
  CHECK(started.get("job.run", "savepoint") == "");
  started.save(1, {{"job.run", {{"savepoint", "7"}}}});
  write_savepoint(started.folder(), folder / "again");
  CHECK(checkpoint_store{folder / "again"}.get("job.run", "savepoint") == "7");
}

TEST_CASE("a folder that is being written can be viewed and copied, each time at one checkpoint") {
  const temp_dir folder;
  checkpoint_store store{folder / "state"};
  constexpr checkpoint_id slots = 50;
  const auto content = [](checkpoint_id id) {
    // Some go to blob files, and a few are written in bulk.
    if (id % 25 == 0)
      return std::to_string(id) + std::string(1'200'000, 'x');
    return std::to_string(id) + std::string(id % 2 == 0 ? 20'000 : 200'000, 'x');
  };
  const std::jthread writer{[&](const std::stop_token& stop) {
    for (checkpoint_id id = 1; !stop.stop_requested(); ++id)
      store.save(id, {{"op", {{std::to_string(id % slots), content(id)}}}});
  }};
  const auto check_whole = [&](const checkpoint_store& seen, checkpoint_id least) {
    REQUIRE(seen.latest() >= least);
    state_map expected;
    for (auto id = seen.latest() - slots + 1; id <= seen.latest(); ++id)
      expected[std::to_string(id % slots)] = content(id);
    CHECK((seen.load("op") == expected));
  };
  for (checkpoint_id round = 1; round <= 6; ++round) {
    wait_until("more checkpoints", [&] { return store.latest() > round * slots; });
    const auto least = store.latest();
    const temp_dir copy;
    state_files::copy(store.folder(), copy.path());
    checkpoint_store view{store.folder(), checkpoint_store::read_only{}};
    check_whole(checkpoint_store{copy.path()}, least);
    check_whole(view, least);
    CHECK_THROWS_AS(view.save(0, {}), failure);
  }
}

} // namespace tailrace::testing
