#pragma once

// Results as Markdown, which is padded so that it also reads well on a terminal.

#include "report/results.hpp"

namespace tailrace::bench {

/// The medians of every contestant.
std::string table_of_figures(const results& all);

/// tailrace's results beside their rivals and goals, then the contestants that have no figures.
std::string table_of_ratios(const results& all);

/// This machine, and the versions of the peers.
std::string conditions(const results& all);

/// A ratio with two or three digits, as "0.62×" or "140×".
std::string times(double factor);

} // namespace tailrace::bench
