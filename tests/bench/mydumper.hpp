#pragma once

#include "contest.hpp"

namespace tailrace::bench {

/// Dumps the source into a scratch folder.
contestant mydumper(double goal);

/// The same, after which myloader fills the target.
contestant mydumper_with_myloader(double goal);

} // namespace tailrace::bench
