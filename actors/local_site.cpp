#include "actors/local_site.hpp"

#include "connectors/table_pattern.hpp"
#include "state/state_names.hpp"

namespace tailrace {

local_site::local_site(pipeline shared, actor_watcher watch)
    : shared_(std::move(shared)), shape_(*shared_.graph), watch_(std::move(watch)) {
  shared_.stop = stop_.get_token();
  shared_.depots = std::make_shared<std::vector<chunk_depot>>(shared_.graph->sources.size());
}

local_site::~local_site() {
  stop_.request_stop();
  std::ranges::for_each(actors_, retire<caf::strong_actor_ptr>);
}

caf::strong_actor_ptr local_site::start(const actor_setup& setup) {
  return std::visit([this](const auto& each) { return spawn(each); }, setup);
}

template <class Handle>
caf::strong_actor_ptr local_site::adopt(const Handle& actor) {
  watch_(actor.address());
  return actors_.emplace_back(caf::actor_cast<caf::strong_actor_ptr>(actor));
}

pipeline local_site::for_source(std::size_t index) const {
  auto own = shared_;
  own.source_index = index;
  return own;
}

caf::strong_actor_ptr local_site::spawn(const fetcher_setup& setup) {
  stream_request request{.restored = setup.restored,
                         .first_table_id = setup.first_table_id,
                         .needs_full_rows = setup.needs_full_rows};
  if (!setup.resnapshot.empty())
    request.resnapshot = std::bind_front(&table_pattern::matches, table_pattern{setup.resnapshot});
  return adopt(spawn_binlog_fetcher(for_source(setup.source), std::move(request)));
}

caf::strong_actor_ptr local_site::spawn(const reader_setup& setup) {
  return adopt(spawn_source_reader(for_source(setup.source), setup));
}

caf::strong_actor_ptr local_site::spawn(const merger_setup& setup) {
  const auto own = for_source(setup.source);
  auto& assigner = assigners_[setup.source];
  if (!assigner) {
    assigner = spawn_chunk_assigner(own, setup);
    adopt(assigner);
  }
  return adopt(spawn_backfill_merger(own, setup, assigner));
}

caf::strong_actor_ptr local_site::spawn(const stage_setup& setup) {
  return adopt(spawn_operator_stage(shared_, setup, shape_.stages().at(setup.index)));
}

caf::strong_actor_ptr local_site::spawn(const writer_setup& setup) {
  if (const auto& node = shared_.graph->sinks.at(setup.sink); attached_.insert(setup.sink).second)
    node.sink->attach({.ahead = {*shared_.store, node.id + state_part::ahead},
                       .epoch = setup.epoch.number,
                       .savepoint_epoch = setup.epoch.of_savepoint,
                       .is_clustered = setup.epoch.is_clustered});
  return adopt(spawn_sink_writer(shared_, setup));
}

} // namespace tailrace
