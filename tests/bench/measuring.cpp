#include "measuring.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tailrace::bench {
namespace {

constexpr std::size_t usual_runs = 3;
constexpr std::chrono::seconds usual_time{30};

measurement medians(std::vector<measurement> runs) {
  const auto median = [&](auto member) {
    std::ranges::sort(runs, {}, member);
    return (runs[runs.size() / 2].*member + runs[(runs.size() - 1) / 2].*member) / 2;
  };
  measurement middle{{.elapsed = median(&measurement::elapsed),
                      .cpu = median(&measurement::cpu),
                      .peak_bytes = median(&measurement::peak_bytes)}};
  middle.imbalance = median(&measurement::imbalance);
  return middle;
}

/// A contestant in a heat.
class runner {
public:
  runner(testbed& bed, const work& task, const contestant& who)
      : bed_(bed), key_{bed.load.name, task.name, who.name} {
    attempt([&] {
      trial_ = who.enter(bed);
      version_ = who.version ? who.version(bed) : "";
    });
  }

  /// Unless it has failed or, `is_hurried`, has had its time.
  void run_once(bool is_hurried) {
    if (stopped_ || (is_hurried && spent_ >= usual_time))
      return;
    attempt([&] {
      spent_ += timed([&] { runs_.push_back(trial_()); }).elapsed;
      say(fmt::format("{:.4f} s, {:.2f} s of CPU, {} MB", runs_.back().elapsed.count(),
                      runs_.back().cpu.count(), runs_.back().peak_bytes >> 20));
    });
  }

  [[nodiscard]] results::value_type outcome() const {
    if (stopped_)
      return {key_, *stopped_};
    return {key_,
            {.runs = runs_.size(),
             .rows = bed_.load.size(),
             .usage = medians(runs_),
             .note = version_}};
  }

private:
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      say(error.what());
      stopped_ = failure(error);
      bed_.end_work();
    }
  }

  void say(std::string_view news) const {
    fmt::print(stderr, "{} {} {}: {}\n", key_.workload, key_.work, key_.contestant, news);
  }

  testbed& bed_;
  result_key key_;
  trial trial_;
  std::string version_;
  std::vector<measurement> runs_;
  /// With preparations and checks.
  std::chrono::duration<double> spent_{};
  std::optional<result> stopped_;
};

} // namespace

void measure(testbed& bed, const std::vector<heat>& heats, std::optional<std::size_t> runs,
             const std::function<void(const results&)>& record) {
  std::vector<std::vector<runner>> fields;
  for (const auto& [task, entrants] : heats) {
    auto& runners = fields.emplace_back();
    for (const auto* who : entrants)
      runners.emplace_back(bed, task, *who);
  }
  bed.write_history();
  for (auto& runners : fields) {
    for (std::size_t round = 0; round < runs.value_or(usual_runs); ++round)
      for (auto& each : runners)
        each.run_once(!runs);
    results found;
    for (const auto& each : runners)
      found.insert(each.outcome());
    record(found);
    bed.end_work();
  }
}

result failure(const std::exception& error) {
  std::string line = error.what();
  line.resize(std::min(line.size(), line.find_first_of("\t\n")));
  return {.state = dynamic_cast<const unavailable*>(&error) != nullptr ? result::kind::unavailable
                                                                       : result::kind::failed,
          .note = line.substr(0, line.find("; its log ends"))};
}

} // namespace tailrace::bench
