#pragma once

#include "actors/topology.hpp"

namespace tailrace {

/// How many actors a run has, and at which of its sites, which are known by number. Actors that
/// merely hand rows on stay together; the rest spread, starting where the least runs.
class placement {
public:
  struct reader_place {
    std::size_t site = 0;
    /// See `reader_setup`.
    std::vector<std::size_t> writers;
  };

  struct source_places {
    /// Also of its mergers and its assigner.
    std::size_t fetcher = 0;
    std::size_t mergers = 1;
    std::vector<reader_place> readers;
  };

  /// `loads` has, for each site, how many actors run there already.
  placement(const job_graph& graph, const topology& shape, std::optional<std::size_t> parallelism,
            std::vector<std::size_t> loads);

  std::vector<source_places> sources;
  std::vector<std::size_t> stages;
  /// For each sink, the site of each writer.
  std::vector<std::vector<std::size_t>> writers;

private:
  /// The sites, from the least loaded on.
  [[nodiscard]] std::vector<std::size_t> by_load() const;
  std::vector<std::size_t> spread(std::size_t count, std::span<const std::size_t> over);
  void place(const source_node& node);
  /// `writer_sites` is empty unless the source feeds those writers directly, and nothing else.
  void place_readers(const source_node& node, source_places& places,
                     std::span<const std::size_t> writer_sites);
  void place(const topology::stage& nodes);
  void place(const sink_node& node);

  std::optional<std::size_t> parallelism_;
  std::vector<std::size_t> loads_;
  /// Where the rows of each source and stage leave, and those that have a stage beside them.
  std::map<std::string, std::size_t> senders_;
  std::set<std::string> chained_;
};

} // namespace tailrace
