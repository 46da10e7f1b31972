#include "state/paged_folder.hpp"

#include "messages/failure.hpp"
#include "state/checkpoint_store.hpp"
#include "state/compression.hpp"
#include "support/files.hpp"
#include "support/seed.hpp"

#include <catch2/catch.hpp>

#include <numeric>
#include <random>

namespace tailrace::testing {
namespace {

std::string name_of(std::size_t number) {
  return fmt::format("{:05}", number);
}

/// A folder in a real store.
struct stored_folder {
  stored_folder() { restart(); }

  /// Goes back to the last checkpoint.
  void restart() { folder.emplace(state.emplace(store, "op"), "f/"); }

  sealed_state seal() {
    folder->flush();
    return state->seal();
  }

  void save(const sealed_state& sealed) { store.save(store.latest() + 1, {}, {sealed}); }

  state_map read_all(const std::string& prefix, std::size_t limit) {
    state_map all;
    for (std::optional<std::string> next = ""; next;) {
      auto page = folder->read(prefix, *next, limit);
      all.merge(page.entries);
      REQUIRE(page.entries.empty());
      next = page.next;
    }
    return all;
  }

  temp_dir directory;
  checkpoint_store store{directory / "state"};
  std::optional<keyed_state> state;
  std::optional<paged_folder> folder;
};

/// Uses a folder and a map alike.
struct folder_model : stored_folder {
  static constexpr std::size_t names = 4000;

  std::size_t below(std::size_t limit) { return random() % limit; }

  /// Reads and changes names that rise by some step, or lie anywhere.
  void walk() {
    constexpr std::array<std::size_t, 7> steps{1, 1, 1, 2, 3, 40, names - 1};
    const auto step = steps.at(below(steps.size()));
    const auto erased_quarters = below(2) * below(5);
    const auto size = below(10) == 0 ? 2000 : 200;
    const bool is_scattered = below(6) == 0;
    auto number = below(names);
    for (auto left = below(below(3) == 0 ? 1500 : 60); left > 0; --left) {
      number = is_scattered ? below(names) : (number + (below(30) == 0 ? 0 : step)) % names;
      const auto name = name_of(number);
      const auto known = expected.find(name);
      if (below(4) > 0 && folder->find(name).value_or("none") !=
                              (known != expected.end() ? known->second : std::string{"none"}))
        FAIL("wrong at " << name);
      if (below(4) < erased_quarters) {
        folder->erase(name);
        expected.erase(name);
      } else if (below(10) > 0) {
        const auto length = below(500) == 0 ? 20'000 : below(size);
        folder->put(name, expected[name] = std::string(length, static_cast<char>(random())));
      }
    }
  }

  void compare(const std::string& prefix) {
    auto wanted = expected;
    std::erase_if(wanted, [&](const auto& each) { return !each.first.starts_with(prefix); });
    REQUIRE((read_all(prefix, 1 + below(300)) == wanted));
  }

  std::mt19937 random{test_seed()};
  state_map expected;
};

} // namespace

TEST_CASE("a paged folder acts as a map, through checkpoints and crashes") {
  CAPTURE(test_seed());
  folder_model model;
  state_map stored;
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    model.walk();
    model.walk();
    const auto sealed = model.seal();
    const auto covered = model.expected;
    model.walk();
    model.compare(name_of(model.below(folder_model::names)).substr(0, 1 + model.below(5)));
    const bool is_stored = model.below(10) > 0;
    if (is_stored) {
      model.save(sealed);
      stored = covered;
      model.walk();
      model.state->release();
      model.walk();
    }
    if (!is_stored || model.below(10) == 0) {
      model.restart();
      model.expected = stored;
    }
    model.compare("");
  }
}

TEST_CASE("entries that come in order share pages, which go when the entries do") {
  constexpr std::size_t entries = 10'000;
  stored_folder test;
  for (const std::size_t first : {0, 1})
    for (auto number = first; number < entries; number += 2)
      test.folder->put(name_of(number), std::string(100, 'x'));
  test.save(test.seal());
  CHECK(test.store.load("op").size() < entries / 50);
  CHECK(test.read_all("", 100).size() == entries);

  std::vector<std::size_t> numbers(entries);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, std::mt19937{test_seed()});
  for (const auto number : numbers)
    test.folder->erase(name_of(number));
  test.save(test.seal());
  CHECK(test.store.load("op").empty());
}

TEST_CASE("names keep the order of the bytes in them, and none starts another") {
  using namespace std::string_literals;
  std::string last;
  for (const auto& bytes : {""s, "\0"s, "\0\0"s, "\0\1"s, "\1"s, "a"s, "a\0"s, "ab"s, "b"s}) {
    std::string name;
    append_ordered(name, bytes);
    CHECK(name > last);
    last = name + '\xff';
  }
}

TEST_CASE("compressed bytes come back, and those that are cut short are damage") {
  const std::string bytes = GENERATE(std::string{"x"}, std::string(1000, 'x'));
  std::string packed;
  append_compressed(packed, bytes);
  CHECK(packed.size() < 100);
  CHECK(view(expanded(packed)) == bytes);
  packed.pop_back();
  CHECK_THROWS_WITH(expanded(packed), Catch::Contains("damaged"));
}

} // namespace tailrace::testing
