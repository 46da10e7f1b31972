#include "actors/operators/row_shaper.hpp"

#include "messages/row_key.hpp"

#include <algorithm>

namespace tailrace {
namespace {

bool is_whole(row_view row) {
  return row.header().extent == row_extent::whole;
}

std::optional<std::uint16_t> source_of(const table_shape& shape, std::uint16_t column) {
  return shape.program ? shape.program->source_of(column) : column;
}

/// Tells whether both images of any update have the same key in the output.
bool keeps_key(const table_schema& input, const table_shape& shape) {
  return std::ranges::all_of(shape.output->key, [&](key_part part) {
    return std::ranges::count(input.key, source_of(shape, part.column), &key_part::column) > 0;
  });
}

} // namespace

row_shaper::row_shaper(table_ref input, table_shape shape, row_memory& memory)
    : input_(std::move(input)), shape_(std::move(shape)), memory_(memory),
      looks_at_results_(!shape_.program || shape_.drops_unchanged || shape_.remembers ||
                        !keeps_key(*input_, shape_)),
      only_renames_(!looks_at_results_ && shape_.form == changelog_form::kept &&
                    shape_.program->repeats_rows()) {}

bool row_shaper::changes_nothing() const {
  return shape_.output == input_ && !shape_.program && shape_.form == changelog_form::kept &&
         !shape_.drops_unchanged;
}

batch_ref row_shaper::renamed(const row_batch& rows) const {
  if (!only_renames_ || rows.tables.size() > 1 || rows.has_partial_rows)
    return nullptr;
  auto copy = std::make_shared<row_batch>(rows);
  copy->tables = {shape_.output};
  return copy;
}

void row_shaper::run(std::span<const row_view> rows, batch_builder& out) {
  recalled_.clear();
  test(rows);
  if (looks_at_results_)
    compute(rows);
  if (shape_.remembers)
    consult_memory(rows);
  choose(rows);
  if (chosen_.empty())
    return;
  const auto table = out.table_index(shape_.output);
  for (auto& header : headers_)
    header.table = table;
  if (!looks_at_results_) {
    shape_.program->write(chosen_, headers_, out);
    return;
  }
  for (std::size_t i = 0; i < chosen_.size(); ++i)
    out.add(chosen_[i], headers_[i]);
}

/// An image that the log has in part may have passed when it was sent.
void row_shaper::test(std::span<const row_view> rows) {
  passes_.assign(rows.size(), 1);
  for (std::size_t first = 0; shape_.program && first < rows.size();) {
    const auto rest = rows.subspan(first);
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if_not(rest, is_whole) - rest.begin());
    if (count > 0)
      shape_.program->test(rest.first(count), std::span{passes_}.subspan(first, count));
    first += count + 1;
  }
}

void row_shaper::compute(std::span<const row_view> rows) {
  results_.assign(rows.begin(), rows.end());
  if (!shape_.program)
    return;
  chosen_.clear();
  headers_.clear();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (passes_[i] != 0) {
      chosen_.push_back(rows[i]);
      // A batch that has only first images would count as empty.
      headers_.push_back({.kind = change_kind::insert, .extent = rows[i].header().extent});
    }
  }
  batch_builder made;
  shape_.program->write(chosen_, headers_, made);
  computed_ = made.finish();
  if (!computed_)
    return;
  auto result = computed_->begin();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (passes_[i] != 0) {
      results_[i] = *result;
      ++result;
    }
  }
}

void row_shaper::consult_memory(std::span<const row_view> rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].is_present()) {
      memory_.remember(*input_, rows[i], shape_.output, {&results_[i], passes_[i]});
    } else if (const auto sent = memory_.recall(*input_, rows[i], shape_.output)) {
      passes_[i] = sent->empty() ? 0 : 1;
      if (!sent->empty())
        results_[i] = row_view{recalled_.emplace_back(sent->front().encoded()).data()};
    }
  }
}

void row_shaper::choose(std::span<const row_view> rows) {
  chosen_.clear();
  headers_.clear();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].kind() == change_kind::update_before)
      choose_update(rows, i++);
    else
      choose_single(rows, i);
  }
}

void row_shaper::choose_update(std::span<const row_view> rows, std::size_t first) {
  const auto second = first + 1;
  const bool both_pass = passes_[first] != 0 && passes_[second] != 0;
  if (both_pass && shape_.drops_unchanged && rows[first].header().part != update_part::copied &&
      results_[first].values() == results_[second].values())
    return;
  if (both_pass && shape_.form != changelog_form::append_only &&
      (!looks_at_results_ || same_key(*shape_.output, results_[first], results_[second]))) {
    keep(rows, first, change_kind::update_before, rows[first].header().part);
    keep(rows, second, change_kind::update_after, rows[second].header().part);
    return;
  }
  if (passes_[first] != 0)
    keep(rows, first, change_kind::remove, update_part::alone);
  if (passes_[second] != 0)
    keep(rows, second, change_kind::insert, update_part::alone);
}

void row_shaper::choose_single(std::span<const row_view> rows, std::size_t at) {
  const auto header = rows[at].header();
  if (passes_[at] != 0) {
    keep(rows, at, header.kind, header.part);
  } else if (header.part == update_part::in_place && !shape_.output->key.empty() &&
             keeps_key(*input_, shape_)) {
    // It stands for an update, whose first image may have passed.
    row_header purge{.time = header.time, .kind = change_kind::purge, .extent = row_extent::keyed};
    if (looks_at_results_) {
      batch_builder key;
      shape_.program->write(rows.subspan(at, 1), {&purge, 1}, key);
      chosen_.emplace_back(recalled_.emplace_back(key.row_at(0).encoded()).data());
      purge.columns = chosen_.back().header().columns;
    } else {
      chosen_.push_back(rows[at]);
    }
    headers_.push_back(purge);
  }
}

void row_shaper::keep(std::span<const row_view> rows, std::size_t at, change_kind kind,
                      update_part part) {
  // Changed in place, since copying a header just after a change of one byte stalls.
  auto& header = headers_.emplace_back(rows[at].header());
  header.kind = kind;
  header.part = part;
  header.columns = static_cast<std::uint16_t>(shape_.output->columns.size());
  if (header.extent != row_extent::whole) [[unlikely]] {
    require_key(rows[at]);
  } else if (shape_.form != changelog_form::kept &&
             (kind == change_kind::remove || kind == change_kind::purge ||
              (shape_.form == changelog_form::append_only && kind != change_kind::read))) {
    header.kind = change_kind::insert;
    header.part = update_part::none;
  }
  chosen_.push_back(looks_at_results_ ? results_[at] : rows[at]);
}

/// The mirror completes all rows but those that are older than the job.
void row_shaper::require_key(row_view partial) const {
  const auto& key = shape_.output->key;
  if (input_->is_exact && (shape_.form != changelog_form::kept || key.empty() ||
                           std::ranges::any_of(key, [&](key_part part) {
                             const auto source = source_of(shape_, part.column);
                             return !source || partial.is_null(*source);
                           })))
    throw failure{fault::permanent, "cannot follow a change of {}", to_string(input_->name)}
        .cause("the row is older than the job, and the binlog has only its key")
        .remedy("set binlog_row_image = FULL on the source, and run with --resnapshot for all "
                "tables");
}

} // namespace tailrace
