#pragma once

#include "connectors/evolution_policy.hpp"

#include <functional>

namespace tailrace {

/// How outputs that speak in Flink's types show a source's columns.
struct column_display {
  bool tinyint1_as_boolean = true;
  bool comments = false;
};

class source;

/// What a sink may ask of the job's source.
struct source_link {
  /// Each change must carry its `row_origin`. Set by the sink's options.
  bool needs_origins = false;
  /// The sink can store the dates, times and bytes inside JSON documents.
  bool keeps_json_scalars = false;
  /// Set when the source is made.
  std::weak_ptr<source> made;
};

/// What one connector's options mean for the rest of the job. A front end reads the source's
/// options before it declares the sink's.
struct job_context {
  column_display display;
  /// Filled by the options of source, sink and pipeline, and so complete only once all are read.
  std::shared_ptr<evolution_policy> evolution = std::make_shared<evolution_policy>();
  /// The sink writes to standard output.
  bool prints = false;
  /// Tells whether the source would capture a table of this name. Null for any.
  std::function<bool(const table_name&)> captures;
  /// The metadata of a change that expressions can read and outputs show, such as "op_ts".
  std::vector<std::string> metadata;
  /// Outputs show the whole `row_origin` of each change.
  bool binlog_meta = false;
  /// Tells whether a column is to reach no output. The source gives NULL for it. May be null.
  std::function<bool(const table_name&, std::string_view column)> omits_column;
  /// TIMESTAMP columns are taken for wall clocks in the server's zone.
  bool timestamps_as_datetime = false;
  /// That zone; null to ask the server.
  zone_ref server_zone;
  std::shared_ptr<source_link> link = std::make_shared<source_link>();
};

} // namespace tailrace
