#pragma once

#include "actors/operators/lineage.hpp"
#include "messages/batch_builder.hpp"

namespace tailrace::routing {

/// Puts rows of one table into another whose columns, matched by name, have types that
/// `merged_type` gave. A column that the rows lack is NULL. Used by one thread.
class row_fitter {
public:
  /// `server_zone` is asked only if a TIMESTAMP has to become a wall clock.
  row_fitter(table_ref from, table_ref to, const std::function<zone_ref()>& server_zone);

  /// Tells whether rows of `from` are rows of `to` as they stand.
  [[nodiscard]] bool changes_nothing() const { return changes_nothing_; }

  [[nodiscard]] const table_ref& from() const { return from_; }
  [[nodiscard]] const table_ref& to() const { return to_; }

  /// A `holder` other than 0 becomes the row's `sequence`.
  void add(row_view row, batch_builder& out, std::uint64_t holder = 0);

  [[nodiscard]] lineage trace(const lineage& rows) const;

private:
  enum class conversion : std::uint8_t { none, to_float, to_decimal, to_members, to_string };

  struct step {
    std::optional<std::uint16_t> source;
    conversion how = conversion::none;
    /// The value becomes a wall clock before all else.
    bool leaves_zone = false;
    /// What it is after that.
    column_type type;
    /// For each of the source's members, its place among the target's.
    std::vector<std::uint16_t> members;
  };

  static conversion conversion_for(const column_type& from, const column_type& to);
  value convert(const step& plan, const column_type& to, value given);

  table_ref from_;
  table_ref to_;
  zone_ref zone_;
  std::vector<step> steps_;
  bool changes_nothing_;
  byte_buffer scratch_;
};

} // namespace tailrace::routing
