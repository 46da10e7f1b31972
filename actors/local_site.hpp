#pragma once

#include "actors/site.hpp"

namespace tailrace {

/// Starts actors in this process.
class local_site final : public site {
public:
  /// Fills in the stop token and the depots of `shared`.
  local_site(pipeline shared, actor_watcher watch);
  ~local_site() override;

  local_site(const local_site&) = delete;
  local_site& operator=(const local_site&) = delete;

  caf::strong_actor_ptr start(const actor_setup& setup) override;

private:
  caf::strong_actor_ptr spawn(const fetcher_setup& setup);
  caf::strong_actor_ptr spawn(const reader_setup& setup);
  caf::strong_actor_ptr spawn(const merger_setup& setup);
  caf::strong_actor_ptr spawn(const stage_setup& setup);
  caf::strong_actor_ptr spawn(const writer_setup& setup);

  template <class Handle>
  caf::strong_actor_ptr adopt(const Handle& actor);
  [[nodiscard]] pipeline for_source(std::size_t index) const;

  pipeline shared_;
  topology shape_;
  actor_watcher watch_;
  std::stop_source stop_;
  std::vector<caf::strong_actor_ptr> actors_;
  /// By the places of their sources and sinks.
  std::map<std::size_t, assigner_actor> assigners_;
  std::set<std::size_t> attached_;
};

} // namespace tailrace
