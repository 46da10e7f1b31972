#include "sample_rows.hpp"
#include "state/checkpoint_store.hpp"

#include "messages/failure.hpp"
#include "state/copy_ledger.hpp"
#include "state/keyed_state.hpp"
#include "support/files.hpp"
#include "support/wait.hpp"

#include <catch2/catch.hpp>
#include <rocksdb/db.h>

namespace tailrace::testing {

using Catch::Contains;

TEST_CASE("a checkpoint is read back with all earlier changes applied") {
  const temp_dir folder;
  {
    checkpoint_store store{folder / "state"};
    CHECK(store.latest() == 0);
    store.save(1,
               {{"a", {{"x", "1"}, {"y", "2"}, {"z/1", "3"}, {"z0", "4"}}}, {"ab", {{"x", "5"}}}});
    store.save(2, {{"a", {{"x", std::nullopt}, {"z/", std::nullopt}}}});
  }
  const checkpoint_store store{folder / "state"};
  CHECK(store.latest() == 2);
  CHECK(store.load("a") == state_map{{"y", "2"}, {"z0", "4"}});
}

TEST_CASE("a large checkpoint is read back among small ones, with what was written ahead") {
  const temp_dir folder;
  const std::string large(std::size_t{1} << 20, 'x');
  {
    checkpoint_store store{folder / "state"};
    store.save(1, {{"a", {{"gone", "1"}, {"z/1", "2"}}}});
    store.write_ahead("a.ahead", {{"noted", "3"}});
    // Left by a crash.
    std::filesystem::create_directory(folder / "state/drafts");
    write_file(folder / "state/drafts/0", "torn");
    store.save(2,
               {{"a", {{"gone", std::nullopt}, {"m", large}, {"z/", std::nullopt}, {"z/2", "4"}}},
                {"a.b", {{"m", large}}},
                {"c", {}}});
    store.save(3, {{"a", {{"last", "5"}}}});
  }
  const checkpoint_store store{folder / "state"};
  CHECK(store.latest() == 3);
  CHECK((store.load("a") == state_map{{"last", "5"}, {"m", large}, {"z/2", "4"}}));
  CHECK((store.get("a.b", "m") == large));
  CHECK(store.get("a.ahead", "noted") == "3");
}

TEST_CASE("a large checkpoint that is lost is damage") {
  const temp_dir folder;
  const auto state = folder / "state";
  checkpoint_store{state}.save(1, {{"a", {{"m", std::string(std::size_t{1} << 20, 'x')}}}});
  const bool loses_table = GENERATE(true, false);
  for (const auto& file : std::filesystem::directory_iterator{state / "checkpoints"}) {
    if (loses_table && file.file_size() > 1'000'000)
      std::filesystem::remove(file);
    else if (!loses_table && file.path().filename().string().starts_with("MANIFEST"))
      std::filesystem::resize_file(file, file.file_size() - 1);
  }
  CHECK_THROWS_WITH(checkpoint_store{state}, Contains("backup"));
}

TEST_CASE("a discarded folder gives its room back") {
  const temp_dir folder;
  checkpoint_store store{folder / "state"};
  keyed_state state{store, "op"};
  const auto has_large_file = [&] {
    return std::ranges::any_of(std::filesystem::directory_iterator{folder / "state/checkpoints"},
                               [](const auto& file) {
                                 std::error_code gone;
                                 return file.file_size(gone) > 1'000'000 && !gone;
                               });
  };
  state.put("old/m", std::string(std::size_t{1} << 20, 'x'));
  store.save(1, {}, {state.seal()});
  REQUIRE(has_large_file());
  state.discard("old/");
  store.save(2, {}, {state.seal()});
  CHECK_NOTHROW(wait_until("the file to go", [&] { return !has_large_file(); }));
}

TEST_CASE("a state folder of another format is refused") {
  const temp_dir folder;
  const auto state = folder / "state";
  checkpoint_store{state}.save(1, {});
  {
    rocksdb::DB* opened = nullptr;
    REQUIRE(rocksdb::DB::Open({}, state / "checkpoints", &opened).ok());
    REQUIRE(std::unique_ptr<rocksdb::DB>{opened}->Put({}, "format", "2").ok());
  }
  CHECK_THROWS_WITH(checkpoint_store{state}, Contains("it has format 2"));
}

TEST_CASE("keyed state shows its changes before and after they are stored") {
  const temp_dir folder;
  checkpoint_store store{folder / "state"};
  keyed_state state{store, "op"};
  state.put("k\xff-1", "a");
  state.put("k\xff-2", "b");
  state.put("l", "c");
  store.save(1, {}, {state.seal()});
  state.erase("k\xff-1");
  const auto unstored = state.seal();
  state.put("k\xff-3", "d");

  const state_map expected{{"k\xff-2", "b"}, {"k\xff-3", "d"}};
  CHECK(state.scan("k\xff", 10) == expected);
  CHECK_FALSE(state.scan("k\xff", 1));
  store.save(2, {}, {unstored});
  store.save(3, {}, {state.seal()});
  CHECK(keyed_state{store, "op"}.scan("k\xff", 10) == expected);
}

TEST_CASE("a stored ledger has the ranges that are copied, and not those that were only planned") {
  copy_ledger ledger;
  ledger.record({std::nullopt, key_for(10)});
  ledger.isolate({key_for(10), key_for(20)});
  ledger.isolate({key_for(20), key_for(30)});
  ledger.record({key_for(30), key_for(40)});

  copy_ledger restored{ledger.serialize()};
  const std::vector<key_range> waiting{{key_for(10), key_for(30)}, {key_for(40), std::nullopt}};
  REQUIRE(restored.waiting() == waiting);
  for (const auto& range : waiting)
    restored.record(range);
  CHECK(restored.is_complete());
}

} // namespace tailrace::testing
