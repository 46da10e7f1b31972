#include "actors/operators/reshaping.hpp"

#include "actors/operators/row_shaper.hpp"
#include "actors/operators/table_bindings.hpp"
#include "messages/row_prefetch.hpp"

#include <algorithm>

namespace tailrace {
namespace {

/// Few enough rows to stay in the processor's cache between the filter and the projection.
constexpr std::size_t run_rows = 256;
/// Likewise, a small batch is written into memory that the last one has just left.
constexpr std::size_t max_batch_bytes = std::size_t{256} << 10;

/// Rows often gain a column, and a batch that outgrows its room is copied.
std::size_t room_for(std::size_t bytes) {
  return bytes + bytes / 4;
}

class reshaping final : public row_operator {
public:
  reshaping(operator_context& context, std::unique_ptr<table_shaper> shaper)
      : context_(context), shaper_(std::move(shaper)), memory_(context.state(), "rows/") {}

  void restore(std::span<const table_ref> captured) override { shaper_->restore(captured); }

  void take(const batch_ref& rows, std::size_t /*input*/) override {
    std::vector<std::span<row_shaper>> shapes;
    shapes.reserve(rows->tables.size());
    for (const auto& table : rows->tables)
      shapes.emplace_back(shapes_of(table));
    if (std::ranges::all_of(shapes, [](std::span<row_shaper> each) {
          return each.size() == 1 && each[0].changes_nothing();
        })) {
      context_.emit(rows);
      return;
    }
    if (auto same = shapes[0].size() == 1 ? shapes[0][0].renamed(*rows) : nullptr) {
      context_.emit(std::move(same));
      return;
    }
    batch_builder out;
    for_each_run(*rows, [&](std::span<const row_view> run) {
      if (out.size() == 0)
        out.reserve(room_for(std::min(rows->bytes.size(), max_batch_bytes)));
      for (auto& shape : shapes[run[0].header().table])
        shape.run(run, out);
      if (out.size() >= max_batch_bytes)
        context_.emit(out.finish());
    });
    context_.emit(out.finish());
  }

  void take(const copied_range& chunk, std::size_t /*input*/) override {
    for (auto& shape : shapes_of(chunk.table)) {
      auto shaped = chunk;
      shaped.table = shape.output();
      if (chunk.rows && !shape.changes_nothing())
        shaped.rows = in_shape(shape, *chunk.rows);
      context_.emit(std::move(shaped));
    }
  }

  schema_change follow(const schema_change& change, std::size_t /*input*/) override {
    shapes_ = {};
    return shaper_->follow(change);
  }

  std::vector<lineage> trace(const lineage& rows) override {
    std::vector<lineage> results;
    for (const auto& shape : shaper_->bind(rows.table)) {
      auto next = shape.program ? rows.through(shape) : rows.as(shape.output);
      next.keeps_removed_rows |= shape.form != changelog_form::kept;
      results.push_back(shaper_->trace_emitted(next));
    }
    return results;
  }

private:
  std::vector<row_shaper>& shapes_of(const table_ref& table) {
    return shapes_.of(table, [this](const table_ref& input) {
      std::vector<row_shaper> shapers;
      for (auto& shape : shaper_->bind(input))
        shapers.emplace_back(input, std::move(shape), memory_);
      return shapers;
    });
  }

  batch_ref in_shape(row_shaper& shape, const row_batch& rows) {
    if (auto same = shape.renamed(rows))
      return same;
    batch_builder out;
    out.reserve(room_for(rows.bytes.size()));
    for_each_run(rows, [&](std::span<const row_view> run) { shape.run(run, out); });
    return out.finish();
  }

  /// Shows `rows` in stretches of one table, which keep an update whole.
  template <class See>
  void for_each_run(const row_batch& rows, const See& see) {
    run_.clear();
    for (const auto row : rows) {
      prefetch_beyond(row);
      if (!run_.empty() && (row.header().table != run_[0].header().table ||
                            (run_.size() >= run_rows && row.kind() != change_kind::update_after))) {
        see(run_);
        run_.clear();
      }
      run_.push_back(row);
    }
    see(run_);
  }

  operator_context& context_;
  std::unique_ptr<table_shaper> shaper_;
  row_memory memory_;
  table_bindings<std::vector<row_shaper>> shapes_;
  std::vector<row_view> run_;
};

/// `parts` in the output's columns; none if one of them is not passed on.
std::vector<key_part> passed_on(std::vector<key_part> parts, const expr::program& program) {
  for (auto& part : parts) {
    std::uint16_t column = 0;
    while (column < program.columns().size() && program.source_of(column) != part.column)
      ++column;
    if (column == program.columns().size())
      return {};
    part.column = column;
  }
  return parts;
}

} // namespace

std::unique_ptr<row_operator> make_reshaping(operator_context& context,
                                             std::unique_ptr<table_shaper> shaper) {
  return std::make_unique<reshaping>(context, std::move(shaper));
}

table_schema projected(const table_schema& input, const expr::program& program) {
  table_schema output{.id = input.id,
                      .name = input.name,
                      .columns = program.columns(),
                      .key = passed_on(input.key, program),
                      .comment = input.comment,
                      .is_exact = input.is_exact,
                      .origins = input.origins};
  if (!output.key.empty())
    output.key_index = input.key_index;
  for (const auto& each : input.unique_keys)
    if (auto parts = passed_on(each.parts, program); !parts.empty())
      output.unique_keys.push_back({each.name, std::move(parts)});
  return output;
}

} // namespace tailrace
