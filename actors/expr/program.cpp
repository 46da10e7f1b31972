#include "actors/expr/program.hpp"

#include "actors/expr/binder.hpp"
#include "actors/expr/coercion.hpp"
#include "actors/expr/output.hpp"

#include <algorithm>
#include <bit>

namespace tailrace::expr {
namespace {

/// All the programs of a thread share their memory, since a job may have thousands.
block& shared_block() {
  thread_local block work;
  work.now.reset();
  return work;
}

/// What the loop over rows needs of an output column.
struct slot_step {
  std::uint16_t source = 0;
  bool holds_bytes = false;
  bool is_copied = false;
  /// Of the current block.
  results computed;
};

/// Sets the first columns to all those of `row`, with one copy for their bytes. `shifts` has what
/// each slot's offset grows by.
void repeat_row(row_view row, std::span<const std::uint64_t> shifts, row_writer& writer) {
  const auto* input = row.encoded().data();
  const auto bytes = row.values().substr(row.header().fixed_size() - sizeof(row_header));
  bytes.copy(writer.allocate(0, bytes.size()), bytes.size());
  for (std::size_t i = 0; i < shifts.size(); ++i)
    writer.set_bits(i, load<std::uint64_t>(input + row_header::slot_offset(i)) + shifts[i]);
  const auto* nulls = input + row.header().nulls_offset();
  for (std::size_t first = 0; first < shifts.size(); first += 8)
    for (unsigned rest = static_cast<std::uint8_t>(nulls[first / 8]); rest != 0; rest &= rest - 1)
      writer.set_null(first + static_cast<std::size_t>(std::countr_zero(rest)));
}

/// For `repeat_row`; empty unless the output begins with all the input's columns.
std::vector<std::uint64_t> shifts_for(std::span<const slot_step> steps, std::size_t columns) {
  const auto size_of = [](std::size_t count) {
    return row_header{.columns = static_cast<std::uint16_t>(count)}.fixed_size();
  };
  std::vector<std::uint64_t> shifts;
  for (std::size_t i = 0; i < columns; ++i) {
    if (i == steps.size() || !steps[i].is_copied || steps[i].source != i)
      return {};
    shifts.push_back(steps[i].holds_bytes ? size_of(steps.size()) - size_of(columns) : 0);
  }
  return shifts;
}

void write_row(row_view row, row_header header, std::size_t index, bool is_whole,
               std::span<const slot_step> steps, std::span<const std::uint64_t> shifts,
               batch_builder& out) {
  const auto* input = row.encoded().data();
  const auto* nulls = input + row.header().nulls_offset();
  header.columns = static_cast<std::uint16_t>(steps.size());
  row_writer writer{out, header};
  if (!shifts.empty())
    repeat_row(row, shifts, writer);
  for (auto i = shifts.size(); i < steps.size(); ++i) {
    const auto& step = steps[i];
    if (step.is_copied) {
      const auto slot = load<std::uint64_t>(input + row_header::slot_offset(step.source));
      if ((nulls[step.source / 8] >> step.source % 8 & 1) != 0)
        writer.set_null(i);
      else if (step.holds_bytes)
        writer.set_bytes(i, {input + (slot & 0xffff'ffff), slot >> 32});
      else
        writer.set_bits(i, slot);
    } else if (!is_whole || step.computed[index].is_null()) {
      writer.set_null(i);
    } else if (step.holds_bytes) {
      writer.set_bytes(i, step.computed[index].text());
    } else {
      writer.set_bits(i, static_cast<std::uint64_t>(step.computed[index].integer()));
    }
  }
  writer.set_origin(row.origin());
  writer.commit();
}

} // namespace

struct program::parts {
  table_ref input;
  std::vector<column> columns;
  std::vector<output> outputs;
  std::vector<slot_step> steps;
  std::vector<std::uint64_t> shifts;
  /// A row passes if all are TRUE, and each sees only the rows that passed those before it.
  std::vector<node_ref> conditions;

  void add_condition(const binder& terms, const expression& syntax) {
    if (syntax.what == expression::form::call && syntax.text == "AND") {
      for (const auto& each : syntax.arguments)
        add_condition(terms, each);
      return;
    }
    const auto condition = terms.bind(syntax);
    if (condition.type.kind != sql_kind::boolean && condition.type.kind != sql_kind::null)
      refuse(syntax.offset,
             fmt::format("a condition is a BOOLEAN, not {}", name_of(condition.type)),
             "compare it with something");
    conditions.push_back(condition.code);
  }

  void add_output(const binder& terms, const output_column& wanted, const zone_ref& server_zone) {
    auto value = terms.bind(wanted.value);
    value.type = terms.result_type(value);
    try {
      outputs.push_back(plan_output(wanted, std::move(value), server_zone));
    } catch (const failure& unfit) {
      throw syntax_error{{unfit.kind(), "in column '{}', {}", wanted.name, unfit.what()},
                         wanted.value.offset};
    }
    const auto& added = outputs.back();
    columns.push_back(added.result);
    steps.push_back({added.source.value_or(0), added.result.type.holds_bytes(), !added.code});
  }

  void compute(block& work, selection rows) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      try {
        for (const auto& check : outputs[i].checks)
          check->evaluate(work, rows);
        if (outputs[i].code)
          steps[i].computed = outputs[i].code->evaluate(work, rows);
      } catch (const failure& unfit) {
        throw failure{unfit.kind(), "cannot compute column '{}' for a row of {}: {}",
                      columns[i].name, to_string(input->name), unfit.what()};
      }
    }
  }
};

program::program(table_ref input, std::span<const output_column> outputs, const expression* filter,
                 const settings& rules)
    : parts_(std::make_unique<parts>()) {
  parts_->input = std::move(input);
  const binder terms{parts_->input->columns, &parts_->input->name, rules};
  if (outputs.size() > UINT16_MAX)
    refuse(0, "a table has too many columns", "select at most 65535");
  for (const auto& each : outputs)
    parts_->add_output(terms, each, rules.server_zone);
  parts_->shifts = shifts_for(parts_->steps, parts_->input->columns.size());
  if (filter != nullptr)
    parts_->add_condition(terms, *filter);
}

program::~program() = default;
program::program(program&&) noexcept = default;
program& program::operator=(program&&) noexcept = default;

const std::vector<column>& program::columns() const {
  return parts_->columns;
}

std::optional<std::uint16_t> program::source_of(std::size_t output) const {
  return parts_->outputs[output].source;
}

bool program::repeats_rows() const {
  return parts_->conditions.empty() && parts_->shifts.size() == parts_->outputs.size() &&
         !parts_->shifts.empty() && std::ranges::all_of(parts_->outputs, [](const output& each) {
           return each.checks.empty();
         });
}

void program::test(std::span<const row_view> rows, std::span<std::uint8_t> passes) try {
  std::ranges::fill(passes.first(rows.size()), 0);
  auto& work = shared_block();
  for (std::size_t first = 0; first < rows.size(); first += max_block_rows) {
    work.start(rows.subspan(first, std::min(max_block_rows, rows.size() - first)));
    auto left = work.all();
    picked_rows passing;
    for (const auto& condition : parts_->conditions) {
      const auto holds = condition->evaluate(work, left);
      passing.clear();
      for (const auto row : left)
        passing.add_if(holds[row].is_true(), row);
      left = passing.rows();
    }
    for (const auto row : left)
      passes[first + row] = 1;
  }
} catch (const failure& unfit) {
  throw failure{unfit.kind(), "cannot filter a row of {}: {}", to_string(parts_->input->name),
                unfit.what()};
}

void program::write(std::span<const row_view> rows, std::span<const row_header> headers,
                    batch_builder& out) {
  auto& work = shared_block();
  for (std::size_t first = 0; first < rows.size(); first += max_block_rows) {
    const auto is_whole = [&](std::size_t row) {
      return rows[first + row].header().extent == row_extent::whole;
    };
    work.start(rows.subspan(first, std::min(max_block_rows, rows.size() - first)));
    picked_rows whole;
    for (const auto row : work.all())
      whole.add_if(is_whole(row), row);
    parts_->compute(work, whole.rows());
    for (const auto row : work.all())
      write_row(rows[first + row], headers[first + row], row, is_whole(row), parts_->steps,
                parts_->shifts, out);
  }
}

} // namespace tailrace::expr
