#include "actors/placement.hpp"

#include <numeric>

namespace tailrace {
namespace {

constexpr std::size_t default_readers = 4;
/// Unless the job asks for more. Beyond this, one server gains nothing from further sessions.
constexpr std::size_t max_spread = 16;

std::size_t round_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}

} // namespace

placement::placement(const job_graph& graph, const topology& shape,
                     std::optional<std::size_t> parallelism, std::vector<std::size_t> loads)
    : parallelism_(parallelism), loads_(std::move(loads)) {
  for (const auto& each : graph.sources)
    place(each);
  for (const auto& each : shape.stages())
    place(each);
  for (const auto& each : graph.sinks)
    place(each);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto consumers = shape.consumers_of(graph.sources[i].id);
    place_readers(graph.sources[i], sources[i],
                  consumers.size() == 1 && consumers[0].is_sink ? writers[consumers[0].index]
                                                                : std::span<std::size_t>{});
  }
}

std::vector<std::size_t> placement::by_load() const {
  std::vector<std::size_t> order(loads_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [this](std::size_t site) { return loads_[site]; });
  return order;
}

std::vector<std::size_t> placement::spread(std::size_t count, std::span<const std::size_t> over) {
  std::vector<std::size_t> places;
  while (places.size() < count)
    ++loads_[places.emplace_back(over[places.size() % over.size()])];
  return places;
}

void placement::place(const source_node& node) {
  const auto site = senders_[node.id] = spread(1, by_load())[0];
  sources.push_back({.fetcher = site, .mergers = parallelism_.value_or(1)});
}

void placement::place_readers(const source_node& node, source_places& places,
                              std::span<const std::size_t> writer_sites) {
  const auto source = node.source->describe();
  std::map<std::size_t, std::vector<std::size_t>> writers_at;
  for (std::size_t i = 0; i < writer_sites.size(); ++i)
    writers_at[writer_sites[i]].push_back(i);
  const auto most = std::min(parallelism_.value_or(max_spread), source.max_readers);
  // Parked chunks reach only the writers that have a reader beside them.
  const bool parks = source.spans_processes && loads_.size() > 1 && !writers_at.empty() &&
                     writers_at.size() <= most;
  const auto even = round_up(default_readers, parks ? writers_at.size() : 1);
  for (std::size_t i = 0; i < std::min(parallelism_.value_or(even), most); ++i) {
    const auto site = parks ? writer_sites[i % writer_sites.size()] : places.fetcher;
    places.readers.push_back({site, parks ? writers_at[site] : std::vector<std::size_t>{}});
  }
}

void placement::place(const topology::stage& nodes) {
  const auto& input = nodes.front()->inputs.at(0);
  const std::array site{chained_.insert(input).second ? senders_.at(input) : by_load()[0]};
  stages.push_back(senders_[nodes.back()->id] = spread(1, site)[0]);
}

void placement::place(const sink_node& node) {
  const auto sink = node.sink->describe();
  auto sites = by_load();
  if (!sink.spans_processes && !node.inputs.empty())
    sites = {senders_.at(node.inputs[0])};
  const auto width = sink.spans_processes ? std::min(sites.size(), max_spread) : 1;
  const auto even = round_up(sink.default_sessions, width);
  if (!sink.spans_processes)
    sites.resize(1);
  writers.push_back(spread(node.parallelism.value_or(parallelism_.value_or(even)), sites));
}

} // namespace tailrace
