#include "works/all.hpp"

namespace tailrace::bench {

const std::vector<work>& works() {
  static const std::vector<work> all{
      binlog_work(),  snapshot_work(),      copy_work(),      backlog_work(),
      latency_work(), project_work(),       filter_work(),    lookup_work(),
      json_work(),    json_snapshot_work(), first_row_work(), idle_work(),
      union_work(),   kafka_work(),         verify_work(),    cluster_work()};
  return all;
}

entry passing_all(std::function<command(testbed&)> make) {
  return [make = std::move(make)](testbed& bed) {
    return [job = make(bed), rows = bed.load.size()] { return job.run(rows); };
  };
}

} // namespace tailrace::bench
