#include "sample_rows.hpp"
#include "state/checkpoint_store.hpp"

#include "actors/operator_chain.hpp"
#include "actors/operators/materializer.hpp"
#include "actors/operators/mirror.hpp"
#include "actors/operators/reshaping.hpp"
#include "actors/outbox.hpp"
#include "support/files.hpp"
#include "support/seed.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <set>

namespace tailrace::testing {
namespace {

using enum change_kind;
using action = table_change::action;
using id_and_number = std::pair<std::uint64_t, std::uint64_t>;

/// Makes `n` the key.
class key_swap final : public table_shaper {
public:
  std::vector<table_shape> bind(const table_ref& input) override {
    auto output = *input;
    output.id = 1;
    output.key = {{1}};
    return {{std::make_shared<const table_schema>(std::move(output))}};
  }
};

/// Selects the named columns, under the id of the input plus 10.
class column_choice final : public table_shaper {
public:
  explicit column_choice(const std::vector<std::string>& names) {
    for (const auto& name : names)
      outputs_.push_back({name, {.what = expr::expression::form::column, .text = name}});
  }

  std::vector<table_shape> bind(const table_ref& input) override {
    const auto program =
        std::make_shared<expr::program>(input, outputs_, nullptr, expr::settings{});
    auto output = projected(*input, *program);
    output.id += 10;
    return {{std::make_shared<const table_schema>(std::move(output)), program}};
  }

private:
  std::vector<expr::output_column> outputs_;
};

/// A chain of operators with a real store, and what has come out of it.
struct operator_bench {
  explicit operator_bench(std::vector<operator_factory> makers) {
    for (auto& make : makers)
      nodes.push_back({.id = fmt::format("op{}", nodes.size()), .make = std::move(make)});
    restart();
  }

  /// Goes back to the last checkpoint, as does a sink behind an outbox.
  void restart() {
    topology::stage stage;
    for (const auto& node : nodes)
      stage.push_back(&node);
    held.clear();
    chain.emplace(stage, store,
                  chain_host{.emit = [this](const payload& out) { held.push_back(rows_of(out)); }},
                  std::span<const table_ref>{});
  }

  /// Returns the rows that the checkpoint covers.
  std::vector<number_row> checkpoint(schema_change change = {}) {
    const barrier_ref marker = std::make_shared<barrier>(barrier{.change = std::move(change)});
    store.save(store.latest() + 1, {}, chain->pass({&marker, 1}).state);
    std::vector<number_row> rows;
    for (const auto& batch : std::exchange(held, {}))
      std::ranges::copy(rows_in(batch), std::back_inserter(rows));
    return rows;
  }

  void copy(const table_ref& table, const std::vector<number_row>& rows) {
    chain->take(
        copied_range{
            .table = table, .rows = batch_of(table, rows), .is_last = true, .is_first = true},
        0);
  }

  void settle() {
    while (chain->work()) {
    }
  }

  temp_dir folder;
  checkpoint_store store{folder / "state"};
  std::vector<operator_node> nodes;
  std::vector<batch_ref> held;
  std::optional<operator_chain> chain;
};

std::unique_ptr<row_operator> mirror_all(operator_context& context) {
  return make_mirror(context, {.mirrors = [](const table_ref&) { return true; }});
}

schema_change creation_of(const table_ref& table) {
  return {{{.after = table, .needs_copy = true}}};
}

std::string spelled(const std::vector<number_row>& rows) {
  constexpr std::array kinds{"r", "+I", "-U", "+U", "-D", "purge"};
  std::string text;
  for (const auto& [kind, id, n] : rows)
    text += fmt::format("{}({},{}) ", kinds.at(static_cast<std::size_t>(kind)), id, n);
  return text;
}

table_ref keyless_table() {
  auto table = *number_table(1);
  table.key.clear();
  return std::make_shared<const table_schema>(std::move(table));
}

} // namespace

TEST_CASE("selected rows leave under their new table, whether or not their bytes stay the same") {
  const bool swaps = GENERATE(false, true);
  operator_bench bench{{[=](operator_context& own) {
    const std::vector<std::string> names{swaps ? "n" : "id", swaps ? "id" : "n"};
    return make_reshaping(own, std::make_unique<column_choice>(names));
  }}};
  const auto table = number_table(1);
  const auto changes =
      batch_of(table, {{update_before, 1, 5}, {update_after, 1, 6}, {remove, 1, 6}});
  batch_builder mixed;
  mixed.add(table, *changes->begin(), insert);
  mixed.add(number_table(2), *changes->begin(), insert);
  bench.copy(table, {{read, 1, 5}});
  bench.chain->take(changes, 0);
  bench.chain->take(mixed.finish(), 0);

  std::vector<table_id> tables;
  std::size_t count = 0;
  for (const auto& batch : bench.held) {
    count += batch->changes;
    for (const auto row : *batch)
      tables.push_back(batch->table_of(row)->id);
  }
  CHECK(count == 5);
  CHECK(tables == std::vector<table_id>{11, 11, 11, 11, 11, 12});
  CHECK(spelled(bench.checkpoint()) == (swaps ? "r(5,1) -U(5,1) +U(6,1) -D(6,1) +I(5,1) +I(5,1) "
                                              : "r(1,5) -U(1,5) +U(1,6) -D(1,6) +I(1,5) +I(1,5) "));
}

TEST_CASE("a new copy retracts the rows that are gone, and no row comes twice") {
  const auto table = GENERATE(number_table(1), keyless_table());
  operator_bench bench{{mirror_all}};
  bench.checkpoint(creation_of(table));
  bench.copy(table, {{read, 1, 10}, {read, 2, 20}});
  bench.chain->take(batch_of(table, {{purge, 7, 70}, {remove, 8, 80}}), 0);
  CHECK_FALSE(bench.chain->is_behind());
  CHECK(spelled(bench.checkpoint()) == "r(1,10) r(2,20) ");

  bench.copy(table, {{read, 2, 20}, {read, 3, 30}});
  CHECK(spelled(bench.checkpoint()) == "-U(2,20) +U(2,20) r(3,30) ");
  bench.restart();
  CHECK(bench.chain->is_behind());
  bench.settle();
  CHECK(spelled(bench.checkpoint()) == "-D(1,10) ");
}

TEST_CASE("a mirror finds its rows again after their table has got another key") {
  const auto keyless = keyless_table();
  const auto keyed = number_table(1);
  operator_bench bench{{mirror_all}};
  bench.checkpoint(creation_of(keyless));
  bench.copy(keyless, {{read, 1, 10}, {read, 2, 20}});
  bench.checkpoint({{{action::altered, keyless, keyed}}});
  bench.restart();

  bench.chain->take(batch_of(keyed, {{insert, 1, 11}}), 0);
  CHECK(spelled(bench.checkpoint({{{action::truncated, keyed, keyed}}})) == "-U(1,10) +U(1,11) ");
  bench.chain->take(batch_of(keyed, {{insert, 3, 30}}), 0);
  bench.settle();
  CHECK(spelled(bench.checkpoint()) == "+I(3,30) -D(1,11) -D(2,20) ");
}

TEST_CASE("a sink with another key shows the latest row of each, through crashes and new copies") {
  std::mt19937 random{test_seed()};
  const auto table = number_table(1);
  operator_bench bench{
      {mirror_all,
       [](operator_context& own) { return make_reshaping(own, std::make_unique<key_swap>()); },
       [](operator_context& own) { return make_materializer(own, nullptr); }}};
  bench.checkpoint(creation_of(table));

  // From the oldest change to the latest.
  std::vector<id_and_number> source;
  std::vector<id_and_number> checkpointed;
  std::map<std::uint64_t, std::uint64_t> sink;
  for (int step = 0; step < 3000; ++step) {
    const id_and_number row{random() % 12, random() % 3};
    const auto old = std::ranges::find(source, row.first, &id_and_number::first);
    std::vector<number_row> change;
    const bool stays = random() % 3 > 0;
    if (old != source.end()) {
      change.push_back({stays ? update_before : remove, old->first, old->second});
      source.erase(old);
    }
    if (stays) {
      change.push_back({change.empty() ? insert : update_after, row.first, row.second});
      source.push_back(row);
    }
    if (random() % 50 == 0) {
      change.clear();
      for (const auto& [id, n] : source)
        change.push_back({read, id, n});
      bench.copy(table, change);
      bench.settle();
    } else if (!change.empty()) {
      bench.chain->take(batch_of(table, change), 0);
    }

    if (random() % 40 == 0) {
      bench.restart();
      source = checkpointed;
    } else if (random() % 15 == 0) {
      for (const auto& [kind, id, n] : bench.checkpoint()) {
        if (kind == remove)
          REQUIRE(sink.erase(n) == 1);
        else if (kind != update_before)
          sink[n] = id;
      }
      std::map<std::uint64_t, std::uint64_t> expected;
      for (const auto& [id, n] : checkpointed = source)
        expected[n] = id;
      REQUIRE(sink == expected);
    }
  }
}

TEST_CASE("rows whose keys a collation takes for equal are rivals") {
  table_schema names = *number_table(1);
  names.columns[0].type = {
      .id = type_id::text, .charset = "utf8mb4", .collation = "utf8mb4_general_ci"};
  names.is_exact = true;
  const auto table = std::make_shared<const table_schema>(std::move(names));
  operator_bench bench{{[](operator_context& own) { return make_materializer(own, nullptr); }}};
  batch_builder changes;
  for (const auto& [kind, key, n] :
       {std::tuple{insert, "ann", 1U}, {insert, "ÁNN ", 2U}, {remove, "ann", 1U}}) {
    row_writer row{changes, {.table = changes.table_index(table), .columns = 2, .kind = kind}};
    row.set_bytes(0, key);
    row.set_bits(1, n);
    row.commit();
  }
  bench.chain->take(changes.finish(), 0);
  const auto rows = bench.checkpoint();
  REQUIRE(rows.size() == 3);
  CHECK((rows[2].kind == insert && rows[2].n == 2));
}

TEST_CASE("an outbox delivers what a checkpoint covers, again after a crash, and nothing else") {
  struct collector final : sink_session {
    void write(const batch_ref& rows) override {
      for (const auto row : *rows)
        written.emplace_back(row.get(0, {}).bits, row.header().sequence);
    }
    void flush() override {}
    std::vector<id_and_number> written;
  } session;
  const temp_dir folder;
  checkpoint_store store{folder / "state"};
  auto exact = *keyless_table();
  exact.is_exact = true;
  const auto table = std::make_shared<const table_schema>(std::move(exact));

  outbox lost{store, "sink", 1, 0, session};
  const auto direct = batch_of(number_table(2), {{insert, 9}});
  CHECK(lost.hold(direct) == direct);
  CHECK_FALSE(lost.hold(batch_of(table, {{insert, 1}, {insert, 2}})));
  store.save(1, lost.seal(1));
  lost.hold(batch_of(table, {{insert, 3}}));
  CHECK(session.written.empty());

  outbox next{store, "sink", 0, 1, session};
  CHECK(next.recover() == 2);
  next.hold(batch_of(table, {{insert, 4}}));
  store.save(2, next.seal(2));
  CHECK(next.deliver() == 1);
  CHECK(outbox{store, "sink", 0, 2, session}.recover() == 0);
  CHECK(session.written == std::vector<id_and_number>{{1, 1}, {2, 2}, {4, 3}});
}

} // namespace tailrace::testing
