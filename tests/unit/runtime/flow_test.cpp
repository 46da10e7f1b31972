#include "sample_rows.hpp"

#include "actors/barrier_aligner.hpp"
#include "actors/chunk_depot.hpp"
#include "actors/fan_out.hpp"
#include "actors/merge/chunk_window.hpp"

#include <catch2/catch.hpp>

#include <set>

namespace tailrace::testing {
namespace {

/// A router whose writers only collect what they are sent.
struct routed {
  explicit routed(std::size_t writers) : received(writers), routes({edges()}) {}

  std::vector<edge> edges() {
    std::vector<edge> result;
    result.reserve(received.size());
    for (auto& inbox : received)
      result.emplace_back(0, 1 << 20,
                          [&inbox](delivery next) { inbox.push_back(std::move(next)); });
    return result;
  }

  void push(payload content) { routes.push(std::move(content)); }

  void flush(std::size_t writer) { routes.acknowledge({writer, received[writer].size()}); }

  [[nodiscard]] std::size_t busy_writers() const {
    return received.size() - static_cast<std::size_t>(std::ranges::count_if(
                                 received, [](const auto& inbox) { return inbox.empty(); }));
  }

  std::vector<std::vector<delivery>> received;
  fan_out routes;
};

std::vector<number_row> spread_rows() {
  std::vector<number_row> rows;
  for (std::uint64_t id = 0; id < 100'000; id += 1000)
    rows.push_back({.id = id});
  return rows;
}

} // namespace

TEST_CASE("an edge holds back what exceeds its limit, and drops nothing") {
  const auto large = batch_of(number_table(1), spread_rows());
  std::vector<std::uint64_t> sent;
  edge small{0, 100, [&](const delivery& next) { sent.push_back(next.sequence); }};

  small.push(large);
  CHECK(sent == std::vector<std::uint64_t>{1});
  CHECK_FALSE(small.is_backed_up());

  small.push(large);
  small.push(large);
  CHECK(sent.size() == 1);
  CHECK(small.is_backed_up());

  small.acknowledge(1);
  CHECK(sent.size() == 2);
  small.acknowledge(2);
  CHECK(sent == std::vector<std::uint64_t>{1, 2, 3});
  CHECK_FALSE(small.is_backed_up());
}

TEST_CASE("a barrier passes once, when it has arrived on every input") {
  const auto rows = batch_of(number_table(1), {{}});
  const auto marker = std::make_shared<const barrier>();
  barrier_aligner aligner{{0, 0}};
  const auto passing = [&] {
    std::string kinds;
    if (aligner.is_aligned())
      kinds.append(aligner.pop_barrier().size(), '|');
    while (aligner.pop())
      kinds += 'r';
    return kinds;
  };

  aligner.push({0, 1, marker});
  aligner.push({0, 2, rows});
  aligner.push({1, 1, rows});
  CHECK(passing() == "r");
  CHECK(aligner.passed(0) == 0);

  aligner.push({1, 2, marker});
  CHECK(passing() == "|r");
  CHECK(aligner.passed(0) == 2);
}

TEST_CASE("changes are spread by key, unless they could collide on a unique key") {
  routed by_key{4};
  by_key.push(batch_of(number_table(1), spread_rows()));
  CHECK(by_key.busy_writers() == 4);

  routed together{4};
  together.push(batch_of(number_table(1, {{"n", {{1}}}}), spread_rows()));
  CHECK(together.busy_writers() == 1);
}

TEST_CASE("a change waits until every chunk of its table is flushed") {
  const auto table = number_table(1);
  const copied_range chunk{.table = table, .rows = batch_of(table, {{change_kind::read}})};
  routed sink{2};
  sink.push(chunk);
  sink.push(chunk);
  REQUIRE(sink.busy_writers() == 2);

  sink.push(batch_of(number_table(2), {{}}));
  CHECK_FALSE(sink.routes.is_waiting());

  sink.push(batch_of(table, {{change_kind::remove}}));
  sink.flush(0);
  CHECK(sink.routes.is_waiting());
  sink.flush(1);
  CHECK_FALSE(sink.routes.is_waiting());

  sink.push(chunk);
  CHECK(sink.routes.is_waiting());
}

TEST_CASE("a parked chunk goes to a writer beside it, and counts with its rows") {
  const parked_range chunk{.chunk = {.table = number_table(1)},
                           .rows = {.footprint = 1 << 20, .writers = {1, 2}}};
  routed sink{3};
  for (int i = 0; i < 3; ++i)
    sink.push(chunk);
  CHECK(sink.received[0].empty());
  CHECK(sink.busy_writers() == 2);
  CHECK(sink.routes.is_waiting());
  sink.flush(2);
  CHECK(sink.received[2].size() == 2);
}

TEST_CASE("parked rows are claimed with the changes that their merger has seen") {
  using enum change_kind;
  const auto table = number_table(1);
  const auto changes = batch_of(table, {{remove, 1}, {update_after, 2, 7}, {insert, 4}});
  chunk_window window{1 << 20};
  for (const auto row : *changes)
    window.note(key_of(*table, row), row);
  chunk_depot depot;
  depot.park(9, batch_of(table, {{read, 1}, {read, 2}, {read, 3}}));

  const auto claimed = depot.claim({.chunk = {.table = table, .rows = window.rows(table)},
                                    .rows = {.id = 9},
                                    .changed = window.keys()});
  const auto values = [](const batch_ref& rows) {
    std::multiset<std::string_view> all;
    for (const auto row : *rows)
      all.insert(row.values());
    return all;
  };
  const auto expected = batch_of(table, {{read, 2, 7}, {read, 3}, {read, 4}});
  CHECK(values(claimed.rows) == values(expected));
}

TEST_CASE("a copy that starts over does not overtake the chunks of the one before") {
  const auto table = number_table(1);
  routed sink{2};
  sink.push(copied_range{.table = table, .round = 1});
  sink.push(copied_range{.table = table, .round = 2});
  CHECK(sink.routes.is_waiting());
  sink.flush(0);
  CHECK_FALSE(sink.routes.is_waiting());
}

} // namespace tailrace::testing
