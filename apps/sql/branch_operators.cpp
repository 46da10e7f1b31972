#include "apps/sql/branch_operators.hpp"

#include "actors/operators/mirror.hpp"
#include "actors/operators/row_layouts.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace tailrace::sql {
namespace {

using action = table_change::action;

/// Tells whether an ALTER TABLE may have given rows other values under one of these names.
bool changes_values(const table_change& change, const std::vector<std::string>& columns) {
  return std::ranges::any_of(columns, [&](const std::string& name) {
    const auto old = change.before->find_column(name);
    const auto now = change.after->find_column(name);
    if (!old || !now || (!change.column_sources.empty() && change.column_sources[*now] != old))
      return true;
    const auto& from = change.before->columns[*old];
    const auto& to = change.after->columns[*now];
    const bool is_padded_anew = (to.type.name == "char" && from.type.name != "char") ||
                                (to.type.name == "binary" && from.type != to.type);
    return from.type.id != to.type.id || from.type.scale > to.type.scale || is_padded_anew;
  });
}

/// Tells whether `way` might compute something else for a row that has gone through `change`. Among
/// the rows of one key, a materializer finds one by its values too, but after any form is cast.
bool alters_retractions(const table_change& change, const branch& way, bool minds_form) {
  const auto columns = demand_of(way).columns.value();
  const auto& before = *change.before;
  const auto& after = *change.after;
  const auto keeps_form = [](const column& was, const column& is) {
    return has_same_form(was.type, is.type);
  };
  // What a clock or metadata gave is remembered under all of the row's bytes.
  if (!std::ranges::all_of(way.first().outputs, expr::is_deterministic,
                           &expr::output_column::value) &&
      !std::ranges::equal(before.columns, after.columns, keeps_form))
    return true;
  return changes_values(change, columns) ||
         (minds_form && !std::ranges::all_of(columns, [&](const std::string& name) {
            return keeps_form(before.columns[*before.find_column(name)],
                              after.columns[*after.find_column(name)]);
          }));
}

class calculation_shaper final : public table_shaper {
public:
  calculation_shaper(operator_context& context, binder_ref binder, std::size_t step)
      : context_(context), binder_(std::move(binder)), step_(step) {}

  void restore(std::span<const table_ref> /*captured*/) override {
    if (binder_->target)
      binder_->target->layout(context_.stop());
  }

  std::vector<table_shape> bind(const table_ref& input) override { return {shape(input)}; }

  schema_change follow(const schema_change& change) override {
    schema_change passed{.session = change.session};
    for (const auto& each : change.tables) {
      if (each.what == action::created)
        passed.tables.push_back({.after = shape(each.after).output,
                                 .needs_copy = each.needs_copy,
                                 .has_skipped_rows = each.has_skipped_rows});
      else if (each.what == action::altered)
        (void)shape(each.after);
      if (binder_->target || binder_->feeds_step)
        keep_target_right(each);
      else if (each.what == action::truncated || each.what == action::dropped || each.removes_rows)
        spdlog::warn("{} has lost rows through TRUNCATE, DROP or RENAME; no -D is given for them",
                     to_string(each.before->name));
    }
    return passed;
  }

private:
  [[nodiscard]] table_shape shape(const table_ref& input) const {
    return binder_->shape(step_, input, context_.stop());
  }

  void keep_target_right(const table_change& change) const {
    if (change.what == action::dropped)
      spdlog::warn("{} was dropped or renamed; the rows that it gave to {} stay there",
                   to_string(change.before->name),
                   binder_->target ? to_string(binder_->target->layout(context_.stop()).name)
                                   : "a step");
    if (binder_->way.only_inserts())
      return;
    const bool is_altered = change.what == action::altered;
    if ((change.what == action::truncated && !change.after->is_exact) ||
        (is_altered &&
         (change.removes_rows || changes_values(change, demand_of(binder_->way).columns.value()))))
      context_.copy_again(change.after->id);
  }

  operator_context& context_;
  binder_ref binder_;
  std::size_t step_;
};

class announcer final : public row_operator {
public:
  announcer(operator_context& context, std::string sink)
      : context_(context), sink_(std::move(sink)) {}

  void take(const batch_ref& rows, std::size_t /*input*/) override { context_.emit(rows); }
  void take(const copied_range& chunk, std::size_t /*input*/) override { context_.emit(chunk); }

  schema_change follow(const schema_change& change, std::size_t /*input*/) override {
    if (change.tables.empty() || context_.state().get(sink_))
      return {};
    context_.state().put(sink_, "announced");
    return {.tables = {change.tables.front()}, .session = change.session};
  }

  std::vector<lineage> trace(const lineage& rows) override { return {rows}; }

private:
  operator_context& context_;
  std::string sink_;
};

} // namespace

operator_factory mirror_for(binder_ref binder, bool repeats_unchanged) {
  return [binder = std::move(binder), repeats_unchanged](operator_context& context) {
    mirror_options options{.selects = binder->way.scan.setup.selects};
    options.mirrors = [binder, stop = context.stop()](const table_ref& table) {
      return binder->needs_mirror(table, stop);
    };
    options.is_found_by_value = [binder, stop = context.stop()](const table_ref&) {
      return binder->target && binder->target->layout(stop).key.parts.empty();
    };
    options.starts_over = [binder,
                           by_value = options.is_found_by_value](const table_change& change) {
      return !binder->way.only_inserts() &&
             alters_retractions(change, binder->way, binder->feeds_step || by_value(change.after));
    };
    options.retracts_truncated = !binder->way.only_inserts();
    options.repeats_unchanged = repeats_unchanged;
    return make_mirror(context, std::move(options));
  };
}

operator_factory calculation_for(binder_ref binder, std::size_t step) {
  return [binder = std::move(binder), step](operator_context& context) {
    return make_reshaping(context, std::make_unique<calculation_shaper>(context, binder, step));
  };
}

operator_factory announcer_for(std::string sink) {
  return [sink = std::move(sink)](operator_context& context) {
    return std::make_unique<announcer>(context, sink);
  };
}

} // namespace tailrace::sql
