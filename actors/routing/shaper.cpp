#include "actors/routing/shaper.hpp"

#include "actors/operators/reshaping.hpp"
#include "actors/routing/destinations.hpp"
#include "actors/routing/outlet.hpp"
#include "actors/routing/output_planner.hpp"
#include "connectors/mysql/ddl/spelling.hpp"

#include <algorithm>

namespace tailrace::routing {
namespace {

/// The rows of `shape` as they leave its program, on their way into `output`.
table_ref staged_for(const projection& shape, const table_schema& output) {
  table_schema staged{.id = output.id,
                      .name = output.name,
                      .columns = shape.columns,
                      .is_exact = output.is_exact,
                      .origins = output.origins};
  for (auto part : output.key) {
    const auto found = mysql::ddl::find_named(shape.columns, output.columns[part.column].name);
    if (found == shape.columns.end()) {
      staged.key.clear();
      break;
    }
    part.column = static_cast<std::uint16_t>(found - shape.columns.begin());
    staged.key.push_back(part);
  }
  return std::make_shared<const table_schema>(std::move(staged));
}

class shaper final : public table_shaper {
public:
  shaper(operator_context& context, setup_ref setup, std::function<void(table_id)> note_rivals)
      : setup_(std::move(setup)), note_rivals_(std::move(note_rivals)), ledger_(context.state()),
        outlet_(context, setup_->rules, ledger_) {}

  /// The context for the operator that runs this shaper.
  operator_context& context() { return outlet_; }

  void restore(std::span<const table_ref> captured) override {
    const bool had_no_rules = ledger_.feeders().empty() && !setup_->rules.selects;
    for (const auto& table : captured) {
      const auto known = ledger_.feeders().find(table->name);
      if (had_no_rules && !table->is_hidden)
        adopt(ledger_, table);
      else if (known != ledger_.feeders().end() && known->second.id == table->id)
        ledger_.note_input(table);
    }
    ledger_.save();
  }

  std::vector<table_shape> bind(const table_ref& input) override {
    const auto known = ledger_.feeders().find(input->name);
    const bool is_fed = known != ledger_.feeders().end() && known->second.id == input->id;
    const bool is_current = is_fed && known->second.version == derived_table_id(input->definition);
    const auto departed = is_current ? std::nullopt : ledger_.find_departed(*input);
    if (!departed && !is_fed)
      return {};
    const auto& source = departed ? *departed : known->second;
    std::vector<table_shape> shapes;
    for (const auto& target : source.targets) {
      // The `epoch` of a departure is a serial, which tells the tables that were made after it.
      const auto output = ledger_.outputs().find(target);
      if (output != ledger_.outputs().end() && (!departed || output->second.serial <= source.epoch))
        shapes.push_back(
            shape_for(project(setup_->rules, input), source, departed.has_value(), output->second));
    }
    return shapes;
  }

  schema_change follow(const schema_change& change) override {
    if (change.tables.empty())
      return change;
    outlet_.close_all();
    return plan_outputs(change, *setup_, ledger_, outlet_);
  }

  lineage trace_emitted(const lineage& rows) override { return outlet_.trace(rows); }

private:
  table_shape shape_for(const projection& shape, const feeder& source, bool has_departed,
                        const output_table& output) {
    const auto& input = shape.input;
    const auto form = shape.rule->soft_deletes ? changelog_form::soft_delete : changelog_form::kept;
    if (input->is_exact && !output.table->is_exact) {
      // A mirror has taken the table over since it was announced.
      auto exact = *output.table;
      exact.is_exact = true;
      ledger_.output_named(exact.name).table = std::make_shared<const table_schema>(exact);
    }
    const auto& target = !input->is_exact && *output.table == *input ? input : output.table;
    if (output.has_rival_rows)
      note_rivals_(target->id);
    const auto staged = staged_for(shape, *target);
    outlet::passage way{input->name, row_fitter{staged, target, setup_->server_zone}};
    if (input->is_exact && !staged->key.empty()) {
      if (output.has_rival_rows && !shape.has_rival_rows())
        way.holder = source.serial;
      for (const auto& part : staged->key)
        if (staged->columns[part.column].nullable)
          way.required.push_back(part.column);
      if (has_departed || source.has_predecessor || is_contested(shape, target->name))
        way.shard = {.source = input->name,
                     .serial = source.serial,
                     .epoch = source.epoch,
                     .has_departed = has_departed,
                     .target = target,
                     .target_serial = output.serial,
                     .keeps_removals = output.has_rival_rows,
                     .rows = staged};
    }
    return {.output = outlet_.open(std::move(way)),
            .program = shape.program,
            .form = form,
            .remembers = shape.must_remember && input->is_exact,
            .outputs = shape.outputs,
            .filter = shape.filter};
  }

  [[nodiscard]] bool is_contested(const projection& shape, const table_name& target) const {
    return !shape.has_named_keys &&
           std::ranges::any_of(
               destinations_of(setup_->rules, shape.input->name),
               [&](const destination& each) { return each.name == target && each.is_shared; });
  }

  setup_ref setup_;
  std::function<void(table_id)> note_rivals_;
  feed_ledger ledger_;
  outlet outlet_;
};

} // namespace

std::unique_ptr<row_operator> make_shaper(operator_context& context, setup_ref setup,
                                          std::function<void(table_id)> note_rivals) {
  auto logic = std::make_unique<shaper>(context, std::move(setup), std::move(note_rivals));
  auto& outlet = logic->context();
  return make_reshaping(outlet, std::move(logic));
}

} // namespace tailrace::routing
