#pragma once

#include "actors/operators/row_operator.hpp"

namespace tailrace {

/// An operator before a sink that finds rows by key, for keys that several rows may have at once,
/// if only in the middle of a statement. It keeps all rows of each key in its state: the latest is
/// shown, and when that is retracted the one before it comes back. Tables with one id are one
/// table, with the same columns and key. Only those that are `is_exact`, have a key and that
/// `applies` to are touched; null stands for all. It is asked anew after each change of schemas.
///
/// A retraction finds its row by all values. If its `sequence` is not 0, though, that names a
/// holder that has only one row of each key, and the row is found by that.
std::unique_ptr<row_operator> make_materializer(operator_context& context,
                                                std::function<bool(const table_ref&)> applies);

} // namespace tailrace
