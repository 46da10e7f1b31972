#include "actors/source_team.hpp"

#include "actors/merge/backfill.hpp"
#include "connectors/table_pattern.hpp"
#include "state/state_names.hpp"

namespace tailrace {
namespace {

/// Gives each source ids of its own, which stay the same when others join the job.
table_id first_table_id(const std::string& source_id) {
  constexpr table_id spread = (table_id{1} << 30) - 1;
  return source_id == "source" ? 1 : (derived_table_id(source_id) % spread + 1) << 32;
}

} // namespace

source_team::source_team(crew& actors, std::size_t index, std::string resnapshot)
    : crew_(&actors), index_(index),
      needs_full_rows_(actors.shape.feeds_any(node(), &sink::properties::needs_full_rows)),
      resnapshot_(std::move(resnapshot)) {
  auto restored = actors.store.load(node().id);
  is_new_ = restored.empty();
  fetcher_ = actors.start<fetcher_actor>(
      actors.places.sources[index].fetcher, "fetcher of " + node().id,
      fetcher_setup{index, std::move(restored), first_table_id(node().id), resnapshot_,
                    needs_full_rows_});
}

bool source_team::starts_over() const {
  if (is_new_ || resnapshot_.empty())
    return is_new_;
  return std::ranges::all_of(opened.value().tables,
                             [chosen = table_pattern{resnapshot_}](const table_ref& table) {
                               return table->is_hidden || chosen.matches(table->name);
                             });
}

void source_team::start_mergers(
    bool after_crash, checkpoint_delta& delta,
    const std::function<void(std::size_t, const merger_starter&)>& wire) {
  const auto backfill_operator = node().id + state_part::backfill;
  auto tables = std::exchange(opened.value().tables, {});
  // Cascades tie tables together, so one merger must see them all.
  const bool has_links = std::ranges::any_of(tables, &table_schema::has_unlogged_cascades);
  const auto& places = crew_->places.sources[index_];
  std::vector<reader_actor> readers;
  readers.reserve(places.readers.size());
  for (const auto& [site, writers] : places.readers)
    readers.push_back(crew_->start<reader_actor>(
        site, fmt::format("reader {} of {}", readers.size() + 1, node().id),
        reader_setup{index_, writers}));
  const auto is_remote = [&](const auto& reader) { return reader.site != places.fetcher; };
  merger_setup setup{.source = index_,
                     .count = has_links ? 1 : places.mergers,
                     .readers = std::move(readers),
                     .has_remote_readers = std::ranges::any_of(places.readers, is_remote),
                     .fetcher = fetcher_,
                     .tables = std::move(tables),
                     .restored = crew_->store.load(backfill_operator),
                     .after_crash = after_crash &&
                                    crew_->shape.feeds_any(
                                        node(), std::not_fn(&sink::properties::is_transactional)),
                     .needs_full_rows = needs_full_rows_};
  for (const auto& table : setup.tables)
    captured_.insert(table->id);
  for (const auto& [name, content] : setup.restored)
    if (!captured_.contains(backfill::table_of(name)))
      delta[backfill_operator][name] = std::nullopt;
  wire(setup.count, [&](std::vector<output_port> outputs) {
    setup.index = mergers_.size();
    setup.outputs = std::move(outputs);
    return mergers_.emplace_back(crew_->start<merger_actor>(
        places.fetcher, fmt::format("merger {} of {}", setup.index + 1, node().id), setup));
  });
  post(fetcher_, connect_fetcher{mergers_});
}

void source_team::note(const schema_change& change) {
  for (const auto& each : change.tables) {
    is_paused_ = true;
    must_regroup_ |= mergers_.size() > 1 && each.after && each.after->has_unlogged_cascades;
    if (each.what == table_change::action::created)
      captured_.insert(each.after->id);
    else if (!each.after)
      captured_.erase(each.before->id);
  }
}

void source_team::resume() {
  if (std::exchange(is_paused_, false))
    post(fetcher_, resume_stream{});
}

std::size_t source_team::tables_left() const {
  std::size_t sum = 0;
  for (const auto& [merger, progress] : progress_)
    sum += progress.tables_left;
  return sum;
}

bool source_team::has_caught_up() const {
  return !must_regroup_ && progress_.size() == mergers_.size() &&
         std::ranges::all_of(progress_, [](const auto& each) { return each.second.has_caught_up; });
}

} // namespace tailrace
