#pragma once

#include "messages/row_batch.hpp"

namespace tailrace {

/// For a first, quick walk through a batch. Another core wrote the rows, and each tells where the
/// next begins, so without this each step would wait for memory.
inline void prefetch_beyond(row_view row) {
  for (const std::size_t ahead : {1024U, 1088U, 1152U, 1216U})
    __builtin_prefetch(row.encoded().data() + ahead);
}

} // namespace tailrace
