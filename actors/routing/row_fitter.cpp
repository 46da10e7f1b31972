#include "actors/routing/row_fitter.hpp"

#include "actors/routing/output_model.hpp"
#include "connectors/charset.hpp"
#include "connectors/mysql/ddl/spelling.hpp"

#include <algorithm>

namespace tailrace::routing {
namespace {

using enum type_id;

value wall_clock_of(value instant, const time_zone& zone) {
  constexpr std::int64_t micros_per_second = 1'000'000;
  if (instant.bits == 0)
    return {};
  // A reading may be just before 1970, whose calendar 1998 has too.
  constexpr std::uint32_t cycle_years = 28;
  constexpr std::int64_t cycle_seconds = (cycle_years * 365 + cycle_years / 4) * 86'400LL;
  const auto seconds = zone.wall_clock_at(instant.as_signed() / micros_per_second);
  const bool is_early = seconds <= 0;
  auto clock =
      civil_time::of_timestamp((seconds + (is_early ? cycle_seconds : 0)) * micros_per_second +
                               instant.as_signed() % micros_per_second);
  clock.year -= is_early ? cycle_years : 0;
  return {.bits = clock.packed()};
}

/// `digits` is a decimal's text.
value unscaled(std::string_view digits) {
  std::int64_t number = 0;
  for (const char digit : digits)
    if (digit >= '0')
      number = number * 10 + (digit - '0');
  return {.bits = static_cast<std::uint64_t>(digits.starts_with('-') ? -number : number)};
}

} // namespace

row_fitter::conversion row_fitter::conversion_for(const column_type& from, const column_type& to) {
  switch (to.id) {
  case float32:
  case float64:
    return from.id == integer ? conversion::to_float : conversion::none;
  case decimal:
    return from.id == decimal && from.scale == to.scale && from.holds_bytes() == to.holds_bytes()
               ? conversion::none
               : conversion::to_decimal;
  case enumeration:
  case set:
    return from.id != to.id ||
                   std::ranges::mismatch(from.members, to.members).in1 == from.members.end()
               ? conversion::none
               : conversion::to_members;
  case text:
    return from.id == json || (from.id == text && from.charset == to.charset)
               ? conversion::none
               : conversion::to_string;
  case binary:
    return from.holds_bytes() ? conversion::none : conversion::to_string;
  default:
    return conversion::none;
  }
}

row_fitter::row_fitter(table_ref from, table_ref to, const std::function<zone_ref()>& server_zone)
    : from_(std::move(from)), to_(std::move(to)),
      changes_nothing_(from_->columns.size() == to_->columns.size()) {
  for (const auto& wanted : to_->columns) {
    auto& plan = steps_.emplace_back();
    const auto given = mysql::ddl::find_named(from_->columns, wanted.name);
    if (given != from_->columns.end()) {
      plan.source = static_cast<std::uint16_t>(given - from_->columns.begin());
      plan.leaves_zone = given->type.id == timestamp && wanted.type.id != timestamp;
      plan.type = plan.leaves_zone ? datetime_for(given->type) : given->type;
      plan.how = conversion_for(plan.type, wanted.type);
      const auto& labels = wanted.type.members;
      for (const auto& label : plan.type.members)
        plan.members.push_back(std::ranges::find(labels, label) - labels.begin());
    }
    if (plan.leaves_zone)
      zone_ = server_zone();
    changes_nothing_ = changes_nothing_ && plan.source == steps_.size() - 1 && !plan.leaves_zone &&
                       plan.how == conversion::none;
  }
}

void row_fitter::add(row_view row, batch_builder& out, std::uint64_t holder) {
  auto header = row.header();
  if (holder != 0)
    header.sequence = holder;
  header.table = out.table_index(to_);
  if (changes_nothing_) {
    out.add(row, header);
    return;
  }
  header.columns = static_cast<std::uint16_t>(steps_.size());
  row_writer fitted{out, header};
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const auto& plan = steps_[i];
    const auto& type = to_->columns[i].type;
    if (!plan.source || row.is_null(*plan.source))
      fitted.set_null(i);
    else
      fitted.set(i, type, convert(plan, type, row.get(*plan.source, plan.type)));
  }
  fitted.set_origin(row.origin());
  fitted.commit();
}

lineage row_fitter::trace(const lineage& rows) const {
  auto fitted = rows.as(to_);
  fitted.columns.clear();
  for (const auto& plan : steps_) {
    auto& origin = fitted.columns.emplace_back(plan.source ? rows.columns[*plan.source]
                                                           : lineage::column_origin{});
    if (plan.leaves_zone || plan.how != conversion::none)
      origin.source.reset();
  }
  return fitted;
}

value row_fitter::convert(const step& plan, const column_type& to, value given) {
  if (plan.leaves_zone)
    given = wall_clock_of(given, *zone_);
  scratch_.clear();
  switch (plan.how) {
  case conversion::none:
    return given;
  case conversion::to_float:
    return {.bits = std::bit_cast<std::uint64_t>(static_cast<double>(given.as_signed()))};
  case conversion::to_decimal:
    append_text(scratch_, plan.type, given);
    if (plan.type.scale == 0 && to.scale > 0)
      scratch_.push_back('.');
    std::fill_n(fmt::appender(scratch_), to.scale - plan.type.scale, '0');
    return to.holds_bytes() ? value{.bytes = view(scratch_)} : unscaled(view(scratch_));
  case conversion::to_members: {
    if (to.id == enumeration)
      return {.bits = given.bits == 0 ? 0 : plan.members[given.bits - 1] + 1U};
    value members;
    for (auto rest = given.bits; rest != 0; rest &= rest - 1)
      members.bits |= std::uint64_t{1} << plan.members[std::countr_zero(rest)];
    return members;
  }
  case conversion::to_string:
    break;
  }
  if (plan.type.id == text)
    append_utf8(scratch_, plan.type.charset, given.bytes);
  else
    append_text(scratch_, plan.type, given);
  return {.bytes = view(scratch_)};
}

} // namespace tailrace::routing
