#include "report/plot.hpp"

#include "report/tables.hpp"
#include "report/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailrace::bench {
namespace {

constexpr int width = 860;
constexpr int left = 330;
constexpr int right = width - 60;
constexpr int top = 64;
constexpr int line_height = 18;

struct bar {
  std::string contest;
  ratio against;
};

std::vector<bar> bars_of(const results& all) {
  std::vector<bar> bars;
  for (const auto& judged : judge(all))
    for (const auto& peer : judged.peers)
      if (judged.of.who.name == "tailrace" &&
          (judged.of.load.has_goals || &peer == &judged.peers.front()))
        bars.push_back({judged.of.load.name + ", " + judged.of.task.name, peer});
  return bars;
}

/// Spans whole powers of ten.
struct axis {
  explicit axis(const std::vector<bar>& bars) {
    for (const auto& each : bars) {
      for (const auto value : {each.against.times, each.against.goal}) {
        lowest = std::min(lowest, static_cast<int>(std::floor(std::log10(value))));
        highest = std::max(highest, static_cast<int>(std::ceil(std::log10(value))));
      }
    }
  }

  [[nodiscard]] double x(double value) const {
    return left + (right - left) * (std::log10(value) - lowest) / (highest - lowest);
  }

  int lowest = 0;
  int highest = 1;
};

std::string text(double x, int y, std::string_view anchor, std::string_view words) {
  return fmt::format("<text x='{:.0f}' y='{}' text-anchor='{}'>{}</text>\n", x, y, anchor, words);
}

std::string box(double from, double to, int y, int height, std::string_view colour) {
  return fmt::format("<rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' fill='{}'/>\n",
                     std::min(from, to), y, std::abs(to - from), height, colour);
}

} // namespace

std::string plot(const results& all) {
  const auto bars = bars_of(all);
  const axis scale{bars};
  const int bottom = top + line_height * static_cast<int>(bars.size());
  auto svg = fmt::format("<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' "
                         "viewBox='0 0 {0} {1}' font-family='sans-serif' font-size='12'>\n",
                         width, bottom + 12);
  svg += box(0, width, 0, bottom + 12, "white");
  svg += text(12, 24, "start",
              "How many times as fast as each peer tailrace is. A black mark is the goal; an "
              "orange bar misses it.");
  for (int power = scale.lowest; power <= scale.highest; ++power) {
    const auto value = std::pow(10.0, power);
    const auto x = scale.x(value);
    svg += box(x, x + 1, top - 6, bottom - top + 6, "#ccc");
    svg += text(x, top - 12, "middle", fmt::format("{:g}×", value));
  }
  std::string_view former;
  for (int y = top; const auto& [contest, against] : bars) {
    const auto end = scale.x(against.times);
    const auto goal = scale.x(against.goal);
    if (std::exchange(former, contest) != contest)
      svg += text(12, y + 12, "start", contest);
    svg += text(left - 12, y + 12, "end", against.rival);
    svg += box(scale.x(1), end, y + 2, 12, against.times < against.goal ? "#e08214" : "#4393c3");
    svg += box(goal - 1, goal + 1, y, 16, "black");
    svg += text(std::max({end, goal, scale.x(1)}) + 6, y + 12, "start", times(against.times));
    y += line_height;
  }
  return svg + "</svg>\n";
}

} // namespace tailrace::bench
