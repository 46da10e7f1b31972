#include "actors/pipeline_run.hpp"

#include "actors/check/job_check.hpp"
#include "actors/job_identity.hpp"
#include "actors/overlay.hpp"
#include "actors/run_record.hpp"
#include "actors/wiring.hpp"
#include "connectors/resnapshot_miss.hpp"

#include <spdlog/spdlog.h>

namespace tailrace {
namespace {

/// Has an entry named after each table that is to be copied again.
constexpr auto copies_operator = "job.copies";

std::size_t bytes_of(const checkpoint_delta& delta) {
  std::size_t bytes = 0;
  for (const auto& [operator_id, changes] : delta)
    for (const auto& [name, content] : changes)
      bytes += name.size() + (content ? content->size() : 0);
  return bytes;
}

} // namespace

pipeline_run::pipeline_run(std::shared_ptr<const job_graph> graph, checkpoint_store& store,
                           job_counters& counters, std::vector<std::unique_ptr<site>> sites,
                           const run_request& request)
    : store_(store), counters_(counters),
      crew_(std::move(graph), store, std::move(sites), request.parallelism),
      last_id_(store.latest()) {
  // What is wrong whatever the sources say is refused before any actor starts.
  refuse_other_job(store_, *crew_.graph);
  epoch_ = begin_epoch(store_, request.is_clustered, request.follows_savepoint);
  for (const auto& [table, unused] : store_.load(copies_operator))
    to_copy_.insert(std::stoull(table));
  for (std::size_t i = 0; i < crew_.graph->sources.size(); ++i)
    sources_.emplace_back(crew_, i, request.resnapshot);
  for (std::size_t i = 0; i < crew_.graph->sinks.size(); ++i)
    sinks_.emplace_back(crew_, i, epoch_);
}

void pipeline_run::on(stream_opened opened) {
  auto& team = sources_[opened.source];
  team.opened = std::move(opened);
  connect_if_ready();
}

void pipeline_run::on(sink_recovered recovered) {
  sinks_[recovered.sink].instance = std::move(recovered.instance);
  connect_if_ready();
}

void pipeline_run::connect_if_ready() {
  if (!std::ranges::all_of(sources_, [](const auto& team) { return team.opened.has_value(); }) ||
      !std::ranges::all_of(sinks_, [](const auto& team) { return team.instance.has_value(); }))
    return;
  if (std::ranges::all_of(sources_,
                          [](const auto& team) { return team.opened->misses_resnapshot; }))
    throw resnapshot_miss{};
  delta_ = adopt_state(store_, *crew_.graph,
                       [this](std::size_t source) { return sources_[source].starts_over(); });
  stages_ = wire_up(crew_, sources_, sinks_, begin_delivery(store_, epoch_), delta_);
  counters_.note_placement(crew_.roles);
  is_connected_ = true;
  count_tables();
  ask_sinks(stage::applying, [this](sink_team& team) { return team.apply(applied_); });
}

void pipeline_run::refuse_loops(const sink_team& sink) const {
  const auto& loops_back = sink.node().loops_back;
  if (!loops_back)
    return;
  const auto comes_back = [&](const table_name& written) {
    return std::ranges::any_of(sources_, [&](const source_team& source) {
      return source.opened.value().instance == sink.instance &&
             loops_back(written, source.node().id);
    });
  };
  for (const auto& each : sink.marker->change.tables)
    if (each.after && comes_back(each.after->name))
      throw loop_through(each.after->name);
}

void pipeline_run::count_tables() {
  std::size_t tables = 0;
  std::size_t left = 0;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    tables += counters_.sources[i].tables = sources_[i].tables();
    left += counters_.sources[i].tables_to_copy = sources_[i].tables_left();
  }
  counters_.tables = tables;
  counters_.tables_to_copy = left;
}

void pipeline_run::on(const merger_progress& progress) {
  const auto before = counters_.tables_to_copy.load();
  sources_[progress.source].note(progress);
  count_tables();
  const auto left = counters_.tables_to_copy.load();
  counters_.phase = left > 0 ? job_phase::copying : job_phase::streaming;
  has_copied_ = has_copied_ || (before > 0 && left == 0);
  if (!have_sources_caught_up())
    is_settling_ = has_settled_ = false;
  if ((before > 0 && left == 0) || (!stages_.empty() && have_sources_caught_up()))
    checkpoint();
}

void pipeline_run::on(const stage_progress& progress) {
  if (progress.is_behind) {
    stages_behind_.insert(progress.stage);
  } else {
    stages_behind_.erase(progress.stage);
    checkpoint();
  }
}

bool pipeline_run::have_sources_caught_up() const {
  return is_connected_ && to_copy_.empty() &&
         std::ranges::all_of(sources_, &source_team::has_caught_up);
}

bool pipeline_run::has_caught_up() const {
  // A stage learns of work only as the rows reach it.
  return have_sources_caught_up() && stages_behind_.empty() && (stages_.empty() || has_settled_) &&
         copying_.empty();
}

void pipeline_run::checkpoint() {
  is_due_ = true;
  start_if_due();
}

void pipeline_run::finish(bool at_boundary) {
  finish_ = {.last = true, .at_boundary = at_boundary};
  start_if_due();
}

void pipeline_run::start_if_due() {
  if (!is_connected_ || stage_ != stage::idle || has_finished_ || (!is_due_ && !finish_))
    return;
  is_due_ = false;
  is_settling_ = have_sources_caught_up();
  auto request = finish_.value_or(start_checkpoint{});
  request.id = ++last_id_;
  counters_.begin_checkpoint();
  for (const auto table : copying_ = std::exchange(to_copy_, {})) {
    request.copy_again.push_back(table);
    delta_[copies_operator].try_emplace(std::to_string(table), std::nullopt);
  }
  markers_.assign(sources_.size(), nullptr);
  leaves_copying_ = false;
  stage_ = stage::collecting;
  awaited_ = stages_.size();
  for (const auto& team : sources_) {
    post(team.fetcher(), request);
    awaited_ += 1 + team.mergers().size();
  }
  for (const auto& team : sinks_)
    awaited_ += team.writers().size();
}

void pipeline_run::note_copies(std::span<const table_id> tables, checkpoint_delta& delta) {
  for (const auto table : tables) {
    to_copy_.insert(table);
    delta[copies_operator][std::to_string(table)] = "";
    is_settling_ = has_settled_ = false;
  }
}

void pipeline_run::on(barrier_passed report) {
  if (report.source)
    markers_[*report.source] = report.marker;
  if (report.sink)
    sinks_[*report.sink].marker = report.marker;
  for (auto& [operator_id, changes] : report.changes)
    if (!changes.empty())
      overlay(delta_[operator_id], std::move(changes));
  for (auto& each : report.keyed)
    if (!each.changes->empty())
      keyed_.push_back(std::move(each));
  note_copies(report.copy_again, delta_);
  leaves_copying_ = leaves_copying_ || report.is_copying;
  if (--awaited_ == 0)
    end_stage();
}

void pipeline_run::on(writer_done answer) {
  auto& team = sinks_[answer.sink];
  note_copies(team.take(std::move(answer), delta_), applied_);
  if (--awaited_ == 0)
    end_stage();
}

void pipeline_run::ask_sinks(stage next, const std::function<std::size_t(sink_team&)>& ask) {
  stage_ = next;
  for (auto& team : sinks_)
    awaited_ += ask(team);
  if (awaited_ == 0)
    end_stage();
}

void pipeline_run::end_stage() {
  if (stage_ == stage::collecting) {
    ask_sinks(stage::planning, [this](sink_team& team) {
      refuse_loops(team);
      return team.plan(delta_);
    });
  } else if (stage_ == stage::planning) {
    save();
    for (const auto& each : stages_)
      post(each, commit_checkpoint{last_id_});
    ask_sinks(stage::committing, [this](sink_team& team) { return team.commit(last_id_); });
  } else if (stage_ == stage::committing) {
    ask_sinks(stage::applying, [this](sink_team& team) { return team.apply(applied_); });
  } else if (stage_ == stage::applying) {
    if (!applied_.empty())
      store_.save(store_.latest(), std::exchange(applied_, {}));
    ask_sinks(stage::following, [this](sink_team& team) { return team.follow(store_); });
  } else {
    complete();
  }
}

bool pipeline_run::is_last() const {
  return !markers_.empty() && std::ranges::all_of(markers_, &barrier::last);
}

void pipeline_run::save() {
  if (is_last())
    note_clean_stop(delta_);
  if (!delta_.empty() || !keyed_.empty()) {
    const auto bytes = bytes_of(delta_);
    store_.save(last_id_, std::exchange(delta_, {}), std::exchange(keyed_, {}));
    counters_.last_checkpoint = last_id_;
    spdlog::debug("saved checkpoint {}: {} bytes besides keyed state", last_id_, bytes);
  }
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    sources_[i].note(markers_[i]->change);
    counters_.note(markers_[i]->change);
  }
  count_tables();
}

void pipeline_run::complete() {
  stage_ = stage::idle;
  copying_.clear();
  completed_ = markers_.empty() ? 0 : last_id_;
  if (completed_ != 0)
    counters_.end_checkpoint(completed_);
  has_finished_ = is_last();
  has_settled_ = has_settled_ || is_settling_;
  if (!leaves_copying_ && completed_ != 0 && std::exchange(has_copied_, false))
    spdlog::info("snapshot complete");
  if (has_finished_)
    return;
  if (std::ranges::any_of(sources_, &source_team::must_regroup))
    finish_ = {.last = true};
  // The barrier goes first, so that a table is being copied again before its rows flow.
  is_due_ = is_due_ || !to_copy_.empty() ||
            (!stages_.empty() && !has_settled_ && have_sources_caught_up());
  start_if_due();
  std::ranges::for_each(sinks_, &sink_team::resume);
  for (auto& team : sources_)
    if (!team.must_regroup())
      team.resume();
  if (counters_.tables > 0 && !std::exchange(has_announced_, true))
    spdlog::info("{} from checkpoint {}; tables: {}",
                 crew_.graph->is_bounded() ? "reading" : "following the binlog", store_.latest(),
                 counters_.tables.load());
}

} // namespace tailrace
