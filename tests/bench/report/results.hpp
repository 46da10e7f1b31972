#pragma once

#include "contest.hpp"

namespace tailrace::bench {

/// Whose result, at what.
struct result_key {
  std::string workload;
  std::string work;
  std::string contestant;

  auto operator<=>(const result_key&) const = default;
};

struct result {
  enum class kind { measured, unavailable, failed };

  kind state = kind::measured;
  std::size_t runs = 0;
  std::int64_t rows = 0;
  /// The medians. What was not measured is 0.
  measurement usage;
  /// A peer's version, or why there are no figures. One line, without tabs.
  std::string note;
};

using results = std::map<result_key, result>;

/// The file has a line of headings, then a result on each, with tabs between the fields. One that
/// does not exist holds none.
results read_results(const std::filesystem::path& file);

/// Lays `added` over what the file holds.
void store_results(const std::filesystem::path& file, results added);

/// A result, with what its key names.
struct listed_result {
  const workload& load;
  const work& task;
  const contestant& who;
  const result& found;
};

/// In the order in which they are measured. Those with names that are unknown are left out.
std::vector<listed_result> in_order(const results& all);

} // namespace tailrace::bench
