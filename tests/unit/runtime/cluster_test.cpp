#include "actors/cluster/caching_store.hpp"
#include "actors/cluster/remote_store.hpp"
#include "actors/placement.hpp"
#include "state/keyed_state.hpp"
#include "support/files.hpp"
#include "support/seed.hpp"
#include "support/wait.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <numeric>
#include <random>

namespace tailrace::cluster {
namespace {

using places = std::vector<std::size_t>;

class described_source final : public source {
public:
  explicit described_source(bool spans) : spans_(spans) {}
  [[nodiscard]] properties describe() const override {
    return {.max_readers = 10, .spans_processes = spans_};
  }
  std::unique_ptr<change_stream> open_stream(const stream_request& /*request*/) override {
    return nullptr;
  }
  std::unique_ptr<snapshot_session> open_snapshot(std::stop_token /*stop*/) override {
    return nullptr;
  }

private:
  bool spans_;
};

class described_sink final : public sink {
public:
  explicit described_sink(bool spans) : spans_(spans) {}
  [[nodiscard]] properties describe() const override {
    return {.default_sessions = 4, .spans_processes = spans_};
  }
  std::unique_ptr<sink_session> open(std::size_t /*index*/, std::size_t /*count*/,
                                     std::stop_token /*stop*/) override {
    return nullptr;
  }

private:
  bool spans_;
};

job_graph copy_job(bool spans) {
  return {.sources = {{"source", std::make_shared<described_source>(spans)}},
          .sinks = {{"sink", {"source"}, std::make_shared<described_sink>(spans)}}};
}

placement place(const job_graph& graph, places loads, std::optional<std::size_t> parallelism = {}) {
  return {graph, topology{graph}, parallelism, std::move(loads)};
}

places sorted(places given) {
  std::ranges::sort(given);
  return given;
}

places reader_sites(const placement& chosen) {
  places sites;
  for (const auto& each : chosen.sources[0].readers)
    sites.push_back(each.site);
  return sites;
}

} // namespace

TEST_CASE("a copy spreads over all workers, within the source's connections") {
  const auto chosen = place(copy_job(true), {5, 0, 1});
  CHECK(chosen.sources[0].fetcher == 1);
  CHECK(sorted(reader_sites(chosen)) == places{0, 0, 1, 1, 2, 2});
  for (const auto& [site, writers] : chosen.sources[0].readers) {
    CHECK(writers.size() == 2);
    for (const auto writer : writers)
      CHECK(chosen.writers[0][writer] == site);
  }
  CHECK(reader_sites(place(copy_job(true), places(12, 0))) == places(4, 0));
  CHECK(place(copy_job(true), {0}).sources[0].readers[0].writers.empty());
  CHECK(sorted(chosen.writers[0]) == places{0, 0, 1, 1, 2, 2});
  CHECK(place(copy_job(true), {0, 0, 0}, 2).writers[0].size() == 2);
  CHECK(place(copy_job(true), {0}).writers[0].size() == 4);
}

TEST_CASE("connectors that do not span processes stay in one") {
  const auto chosen = place(copy_job(false), {5, 0, 1}, 3);
  CHECK(reader_sites(chosen) == places{1, 1, 1});
  CHECK(chosen.writers[0] == places{1, 1, 1});
}

TEST_CASE("a chain stays with its source, and a second branch goes elsewhere") {
  auto graph = copy_job(true);
  graph.operators = {{.id = "a", .inputs = {"source"}},
                     {.id = "join", .inputs = {"a"}, .runs_alone = true},
                     {.id = "b", .inputs = {"source"}}};
  graph.sinks[0].inputs = {"join", "b"};
  const auto chosen = place(graph, {0, 0});
  CHECK(reader_sites(chosen) == places(4, 0));
  CHECK(chosen.stages == places{0, 0, 1});
}

TEST_CASE("a set of numbers crosses nodes whole, and stretches of it in a few bytes") {
  using numbers = std::vector<std::uint64_t>;
  CHECK(unpack_set(pack_set({UINT64_MAX, 7, 0, 8, 7, UINT64_MAX - 1, 10})) ==
        numbers{0, 7, 8, 10, UINT64_MAX - 1, UINT64_MAX});
  numbers stretch(10'000);
  std::iota(stretch.begin(), stretch.end(), 5);
  CHECK(pack_set(stretch).size() < 30);
  CHECK(unpack_set(pack_set(stretch)).size() == stretch.size());
}

TEST_CASE("keyed state on a worker is right while its copy is made, and then needs no call") {
  CAPTURE(testing::test_seed());
  std::mt19937 random{testing::test_seed()};
  const testing::temp_dir folder;
  const auto origin = std::make_shared<checkpoint_store>(folder / "origin");
  constexpr int entries = 60'000;
  state_map expected;
  for (int i = 0; i < entries; ++i)
    expected[std::to_string(i)] = "first";
  origin->save(1, {{"op", {expected.begin(), expected.end()}}});

  std::mutex one_at_a_time;
  std::atomic<int> calls = 0;
  state_service service{origin};
  caching_store store{std::make_unique<remote_store>([&](state_request request) {
                        const std::scoped_lock lock{one_at_a_time};
                        ++calls;
                        return service.serve(std::move(request));
                      }),
                      folder / "copies"};
  keyed_state state{store, "op"};
  checkpoint_id id = 1;
  testing::wait_until("a checkpoint without a call", [&] {
    const int before = calls;
    for (int i = 0; i < 200; ++i) {
      const auto name = std::to_string(random() % entries);
      REQUIRE(state.get(name).value_or("") == (expected.contains(name) ? expected[name] : ""));
      if (random() % 2 == 0) {
        state.put(name, expected[name] = std::to_string(id));
      } else {
        state.erase(name);
        expected.erase(name);
      }
    }
    origin->save(++id, {}, {state.seal()});
    state.release();
    return calls == before;
  });
  const int before = calls;
  const bool is_equal = store.load("op") == expected;
  CHECK(is_equal);
  CHECK(calls == before);
}

} // namespace tailrace::cluster
