#pragma once

#include "commands.hpp"
#include "contest.hpp"

namespace tailrace::bench {

work binlog_work();
work snapshot_work();
work project_work();
work filter_work();
work json_work();
work json_snapshot_work();
work copy_work();
work union_work();
work cluster_work();
work backlog_work();
work latency_work();
work first_row_work();
work idle_work();
work lookup_work();
work kafka_work();
work verify_work();

/// The entry of a command that must write a row for each of the workload's.
entry passing_all(std::function<command(testbed&)> make);

/// A copy into the target by one process, and by a coordinator with three workers.
process_usage copy_by_yaml(testbed& bed);
measurement copy_by_cluster(testbed& bed);

} // namespace tailrace::bench
