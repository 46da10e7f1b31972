#include "actors/job_counters.hpp"

#include <utility>

namespace tailrace {
namespace {

constexpr std::size_t max_event_bytes = 2000;
/// A change of more tables, such as a job's first, is told in one line.
constexpr std::size_t max_tables_told = 5;

std::string sentence_for(const table_change& change) {
  using enum table_change::action;
  const auto& table = (change.after ? change.after : change.before)->name;
  const auto name = table.database.empty() ? table.table : to_string(table);
  switch (change.what) {
  case created:
    return "captured " + name;
  case altered:
    return fmt::format("altered {}{}{}", name, change.clauses.empty() ? "" : ": ", change.clauses);
  case renamed:
    return fmt::format("renamed {} to {}", to_string(change.before->name), name);
  case truncated:
    return "truncated " + name;
  case dropped:
    return "dropped " + name;
  case suspended:
    break;
  }
  return "suspended " + name;
}

} // namespace

job_counters::job_counters(std::shared_ptr<const job_graph> graph)
    : sources(graph->sources.size()), graph_(std::move(graph)),
      figures_at_start_(measure_connectors()) {
  for (const auto& each : graph_->sources)
    rows_out_.push_back(&rows_of(each.id));
}

void job_counters::note_read(std::size_t index, const batch_ref& rows, bool are_copied) {
  if (!rows)
    return;
  rows_read += rows->changes;
  rows_copied += are_copied ? rows->changes : 0;
  *rows_out_[index] += rows->changes;
  sources[index].last_row = wall_clock();
}

std::weak_ptr<job_counters>& job_counters::of_this_thread() {
  thread_local std::weak_ptr<job_counters> job;
  return job;
}

std::map<std::string, connector_figures> job_counters::measure_connectors() const {
  std::map<std::string, connector_figures> figures;
  for (const auto& each : graph_->sources)
    each.source->measure(figures[each.id]);
  for (const auto& each : graph_->sinks)
    each.sink->measure(figures[each.id]);
  return figures;
}

job_status job_counters::own_part(std::map<std::string, connector_figures> figures) const {
  job_status own;
  for (auto& [id, measured] : figures) {
    measured.retries -= std::min(measured.retries, figures_at_start_.at(id).retries);
    own.nodes[id].figures = std::move(measured);
  }
  for (const auto& [id, counted] : nodes_) {
    auto& shown = own.nodes[id];
    shown.rows = counted.rows;
    shown.counters.insert(counted.counters.begin(), counted.counters.end());
    for (const auto& [receiver, meter] : counted.outputs)
      shown.outputs[receiver] = meter.status();
  }
  for (std::size_t i = 0; i < sources.size(); ++i)
    own.sources[graph_->sources[i].id] = {.fetch_lag = sources[i].lag,
                                          .emit_lag = sources[i].emit_lag,
                                          .last_row = sources[i].last_row,
                                          .copy = sources[i].copies.status()};
  return own;
}

job_status job_counters::status() const {
  // Outside the lock: a connector may log a warning, which is noted here, under a lock of its own.
  auto figures = measure_connectors();
  const std::scoped_lock lock{mutex_};
  auto now = settled_;
  now.phase = phase;
  now.rows_read = rows_read;
  now.rows_written = rows_written;
  now.rows_copied = rows_copied;
  now.tables = tables;
  now.tables_to_copy = tables_to_copy;
  now.last_checkpoint = last_checkpoint;
  add_part(now, own_part(std::move(figures)));
  for (const auto& [worker, part] : parts_) {
    now.rows_read += part.rows_read;
    now.rows_written += part.rows_written;
    now.rows_copied += part.rows_copied;
    now.rows_to_copy += part.rows_to_copy;
    add_part(now, part);
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    auto& shown = now.sources[graph_->sources[i].id];
    shown.tables = sources[i].tables;
    shown.tables_to_copy = sources[i].tables_to_copy;
    now.rows_to_copy += sources[i].rows_to_copy;
    now.lag = std::max(now.lag, shown.fetch_lag);
  }
  if (overdue_since_ && now.phase != job_phase::ended)
    now.lag += floor<std::chrono::seconds>(clock::now() - *overdue_since_);
  return now;
}

job_counters::count& job_counters::rows_of(const std::string& node) {
  const std::scoped_lock lock{mutex_};
  return nodes_[node].rows;
}

job_counters::count& job_counters::counter(const std::string& node, const std::string& name) {
  const std::scoped_lock lock{mutex_};
  return nodes_[node].counters[name];
}

edge_meter& job_counters::edge(const std::string& from, const std::string& to) {
  const std::scoped_lock lock{mutex_};
  return nodes_[from].outputs[to];
}

void job_counters::note_part(const std::string& worker, job_status part) {
  const std::scoped_lock lock{mutex_};
  // The sinks of this run know better.
  for (auto& [id, earlier] : settled_.nodes)
    earlier.figures.unapplied.clear();
  parts_[worker] = std::move(part);
}

void job_counters::end_run() {
  const std::scoped_lock lock{mutex_};
  for (const auto& [worker, part] : std::exchange(parts_, {})) {
    rows_read += part.rows_read;
    rows_written += part.rows_written;
    rows_copied += part.rows_copied;
    add_part(settled_, part);
  }
  drop_gauges(settled_);
  for (auto& [id, each] : nodes_)
    for (auto& [receiver, meter] : each.outputs)
      meter.reset();
  for (auto& each : sources)
    each.copies.cancel_all();
}

void job_counters::note_restart() {
  const std::scoped_lock lock{mutex_};
  ++settled_.restarts;
  overdue_since_ = overdue_since_.value_or(clock::now());
}

void job_counters::note_placement(std::map<std::string, std::vector<std::string>> placement) {
  const std::scoped_lock lock{mutex_};
  settled_.placement = std::move(placement);
}

void job_counters::begin_checkpoint() {
  const auto now = wall_clock();
  const std::scoped_lock lock{mutex_};
  checkpoint_start_ = clock::now();
  overdue_since_ = overdue_since_.value_or(checkpoint_start_);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto& id = graph_->sources[i].id;
    auto lag = sources[i].lag.load();
    for (const auto& [worker, part] : parts_)
      if (const auto found = part.sources.find(id); found != part.sources.end())
        lag = std::max(lag, found->second.fetch_lag);
    read_until_[id] = now - lag;
  }
}

void job_counters::end_checkpoint(checkpoint_id id) {
  const std::scoped_lock lock{mutex_};
  overdue_since_.reset();
  ++settled_.checkpoints_completed;
  auto& latest = settled_.checkpoints;
  latest.push_back({id, wall_clock(),
                    duration_cast<std::chrono::microseconds>(clock::now() - checkpoint_start_)});
  if (latest.size() > max_listed_checkpoints)
    latest.erase(latest.begin());
  for (const auto& [source_id, time] : read_until_)
    settled_.sources[source_id].delivered_until = time;
}

void job_counters::note(const schema_change& change) {
  const auto shown = change.visible().tables;
  if (shown.size() > max_tables_told)
    note(job_event::kind::schema_change,
         fmt::format("{}, and {} more tables", sentence_for(shown.front()), shown.size() - 1));
  else
    for (const auto& each : shown)
      note(job_event::kind::schema_change, sentence_for(each));
}

void job_counters::note(job_event::kind what, std::string_view text) {
  const std::scoped_lock lock{mutex_};
  add_event(settled_, {wall_clock(), what, std::string{text.substr(0, max_event_bytes)}});
}

} // namespace tailrace
