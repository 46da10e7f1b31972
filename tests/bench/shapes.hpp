#pragma once

#include <map>
#include <string>

namespace tailrace::bench {

/// A table to measure with. If it has a primary key, that begins with its first column.
struct shape {
  /// What stands in the parentheses of CREATE TABLE.
  std::string columns;
  /// A select list that makes a row from its number `id`, which counts from 1.
  std::string values;
  /// The table's name, to which a number is added where there are several.
  std::string name = "t";
};

const std::map<std::string, shape>& shapes();

} // namespace tailrace::bench
