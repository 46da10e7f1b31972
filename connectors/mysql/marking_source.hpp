#pragma once

#include "connectors/source.hpp"

namespace tailrace::mysql {

/// Makes a MySQL source put `json_scalar_mark`s in the documents that it delivers; other sources
/// have no such scalars. @pre Nothing of it has been opened yet.
void ask_for_json_marks(source& any);

} // namespace tailrace::mysql
