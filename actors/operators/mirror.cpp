#include "actors/operators/mirror.hpp"

#include "actors/operators/mirrored_table.hpp"

#include <set>

namespace tailrace {
namespace {

using action = table_change::action;

constexpr auto last_folder_key = "last-folder";
constexpr std::string_view live_prefix = "table/";
constexpr std::string_view retired_prefix = "retired/";

std::string live_name(table_id id) {
  return fmt::format("{}{}", live_prefix, id);
}

class mirror final : public row_operator {
public:
  mirror(operator_context& context, mirror_options options)
      : context_(context), options_(std::move(options)), layouts_(context.state(), "layout/") {
    for (const auto prefix : {live_prefix, retired_prefix}) {
      const auto stored = context_.state().scan(std::string{prefix}, SIZE_MAX);
      for (const auto& [name, content] : stored.value())
        if (tables_.try_emplace(name, storage(), content).first->second.is_sweeping())
          sweeping_.insert(name);
    }
  }

  void take(const batch_ref& rows, std::size_t /*input*/) override {
    std::vector<binding> bound;
    bound.reserve(rows->tables.size());
    for (const auto& table : rows->tables)
      bound.push_back(bind(table));
    if (std::ranges::none_of(bound, &binding::is_selected))
      return;
    if (std::ranges::all_of(bound, &binding::is_passed)) {
      context_.emit(rows);
      return;
    }
    batch_builder out;
    out.reserve(rows->bytes.size());
    std::optional<row_view> before;
    for (const auto row : *rows) {
      const auto& [is_selected, table, rules] = bound[row.header().table];
      if (table == nullptr) {
        if (is_selected)
          out.add(rows->table_of(row), row);
      } else if (row.kind() == change_kind::update_before) {
        before = row;
      } else if (row.is_present()) {
        table->take(before ? &*before : nullptr, &row, rules, out);
        before.reset();
      } else {
        table->take(&row, nullptr, rules, out);
      }
    }
    for (const auto& each : bound)
      if (each.table != nullptr)
        each.table->flush();
    context_.emit(out.finish());
  }

  void take(const copied_range& chunk, std::size_t input) override {
    const auto bound = bind(chunk.table);
    if (bound.is_passed())
      context_.emit(chunk);
    if (bound.table == nullptr)
      return;
    const auto name = live_name(chunk.table->id);
    if (chunk.is_first) {
      bound.table->start_generation();
      note(name);
    }
    if (chunk.rows)
      take(chunk.rows, input);
    if (chunk.is_last && bound.table->may_have_stale_rows()) {
      bound.table->start_sweep();
      note(name);
    }
  }

  schema_change follow(const schema_change& change, std::size_t /*input*/) override {
    auto result = selected(change);
    // Tables may swap ids and names, so all leave their places before any takes its new one.
    std::vector<std::optional<mirrored_table>> left;
    for (auto& each : result.tables) {
      auto& table = left.emplace_back();
      if (!each.before || each.what == action::suspended)
        continue;
      if (auto found = tables_.extract(live_name(each.before->id))) {
        note(found.key());
        each.before = table.emplace(std::move(found.mapped())).output();
      }
    }
    for (std::size_t i = 0; i < left.size(); ++i)
      arrive(result.tables, left, i);
    for (auto& table : left)
      if (table)
        retire(std::move(*table), options_.retracts_dropped);
    bindings_ = {};
    return result;
  }

  std::vector<lineage> trace(const lineage& rows) override {
    const auto bound = bind(rows.table);
    if (!bound.is_selected)
      return {};
    return {bound.table != nullptr ? rows.as(bound.table->output()) : rows};
  }

  void checkpoint() override {
    for (const auto& name : std::exchange(unsaved_, {})) {
      if (const auto found = tables_.find(name); found != tables_.end())
        context_.state().put(name, found->second.serialize());
      else
        context_.state().erase(name);
    }
  }

  [[nodiscard]] bool is_behind() const override { return !sweeping_.empty(); }

  bool work() override {
    if (sweeping_.empty())
      return false;
    const auto name = *sweeping_.begin();
    auto& table = tables_.at(name);
    batch_builder out;
    table.sweep(out);
    if (!table.is_sweeping() && name.starts_with(retired_prefix))
      tables_.erase(name);
    note(name);
    context_.emit(out.finish());
    return true;
  }

private:
  struct binding {
    bool is_selected = false;
    /// Null unless it is mirrored.
    mirrored_table* table = nullptr;
    mirrored_table::rules rules;

    [[nodiscard]] bool is_passed() const { return is_selected && table == nullptr; }
  };

  mirrored_table::storage storage() { return {&context_.state(), &layouts_}; }

  [[nodiscard]] bool selects(const table_ref& table) const {
    return table && (!options_.selects || options_.selects(table->name));
  }

  std::uint32_t free_folder() {
    const auto folder = std::stoul(context_.state().get(last_folder_key).value_or("0")) + 1;
    context_.state().put(last_folder_key, std::to_string(folder));
    return static_cast<std::uint32_t>(folder);
  }

  /// The table under `name` has changed, or is gone.
  void note(const std::string& name) {
    unsaved_.insert(name);
    if (const auto found = tables_.find(name);
        found != tables_.end() && found->second.is_sweeping())
      sweeping_.insert(name);
    else
      sweeping_.erase(name);
  }

  mirrored_table& place(const std::string& name, mirrored_table table) {
    tables_.erase(name);
    auto& placed = tables_.emplace(name, std::move(table)).first->second;
    note(name);
    return placed;
  }

  const binding& bind(const table_ref& table) {
    return bindings_.of(table, [this](const table_ref& input) {
      if (!selects(input))
        return binding{};
      const auto name = live_name(input->id);
      if (!tables_.contains(name) && options_.mirrors(input))
        place(name, {storage(), free_folder(), *input, true});
      const auto found = tables_.find(name);
      if (found == tables_.end())
        return binding{true};
      return binding{true,
                     &found->second,
                     {options_.repeats_unchanged,
                      !options_.is_found_by_value || !options_.is_found_by_value(input)}};
    });
  }

  /// `change` as it looks to one who sees only the selected names.
  schema_change selected(const schema_change& change) {
    schema_change result{.session = change.session};
    for (auto each : change.tables) {
      if (each.what == action::renamed && !selects(each.after)) {
        each = {action::dropped, each.before};
      } else if (each.what == action::renamed && !selects(each.before)) {
        each = {.what = action::created, .after = each.after, .needs_copy = true};
        context_.copy_again(each.after->id);
      }
      if (selects(each.after ? each.after : each.before))
        result.tables.push_back(std::move(each));
    }
    return result;
  }

  /// Gives the table that `changes[at]` leads to its rows, which it takes out of `left`.
  void arrive(std::vector<table_change>& changes, std::vector<std::optional<mirrored_table>>& left,
              std::size_t at) {
    auto& change = changes[at];
    if (!change.after)
      return;
    const auto name = live_name(change.after->id);
    auto table = std::exchange(left[at], std::nullopt);
    // A table that takes the name of one that goes in the same statement is its successor.
    for (std::size_t i = 0; !table && change.needs_copy && i < changes.size(); ++i)
      if (changes[i].what == action::dropped && changes[i].before->name == change.after->name)
        table = std::exchange(left[i], std::nullopt);
    // One statement may do several things to a table.
    if (auto earlier = tables_.extract(name); earlier && !table)
      change.before = table.emplace(std::move(earlier.mapped())).output();
    if (table && options_.starts_over &&
        options_.starts_over({.before = table->output(),
                              .after = change.after,
                              .column_sources = change.column_sources})) {
      retire(std::move(*table), true);
      table.emplace(storage(), free_folder(), *change.after, false);
      context_.copy_again(change.after->id);
    } else if (table) {
      table->reshape(*change.after, change.column_sources, [this] { return free_folder(); });
      if (change.what == action::truncated)
        empty(*table, options_.retracts_truncated);
    } else if (options_.mirrors(change.after)) {
      table.emplace(storage(), free_folder(), *change.after,
                    change.has_skipped_rows || change.before != nullptr);
    }
    if (table)
      change.after = place(name, std::move(*table)).output();
  }

  void empty(mirrored_table& table, bool retracts) {
    if (retracts) {
      table.start_generation();
      table.start_sweep();
    } else {
      table.forget(free_folder());
    }
  }

  void retire(mirrored_table table, bool retracts) {
    empty(table, retracts);
    if (const auto name = fmt::format("{}{}", retired_prefix, table.folder()); table.is_sweeping())
      place(name, std::move(table));
  }

  operator_context& context_;
  mirror_options options_;
  row_layouts layouts_;
  /// By their names in the state.
  std::map<std::string, mirrored_table> tables_;
  std::set<std::string> sweeping_;
  std::set<std::string> unsaved_;
  table_bindings<binding> bindings_;
};

} // namespace

std::unique_ptr<row_operator> make_mirror(operator_context& context, mirror_options options) {
  return std::make_unique<mirror>(context, std::move(options));
}

} // namespace tailrace
