#include "actors/cascade/child_tables.hpp"

#include <boost/json.hpp>

#include <numeric>

namespace tailrace {
namespace {

namespace json = boost::json;

constexpr std::string_view record_suffix = "/index";

std::string folder_of(table_id id, std::uint64_t generation) {
  return fmt::format("{}/{}/", id, generation);
}

} // namespace

child_tables::child_tables(keyed_state& state, bool keeps_whole_rows, const state_map& restored)
    : state_(state), keeps_whole_rows_(keeps_whole_rows) {
  for (const auto& [name, stored] : restored) {
    if (!name.ends_with(record_suffix))
      continue;
    const auto fields = json::parse(stored).as_object();
    const auto& entry = children_[static_cast<table_id>(std::stoul(name))] = {
        .is_complete = fields.at("complete").as_bool(),
        .is_uncopied = fields.at("uncopied").as_bool(),
        .needs_copy = fields.at("needs_copy").as_bool(),
        .is_blurred = fields.at("blurred").as_bool(),
        .generation = json::value_to<std::uint64_t>(fields.at("generation")),
        .layout = json::value_to<std::string>(fields.at("layout"))};
    last_generation_ = std::max(last_generation_, entry.generation);
    stored_[name] = stored;
  }
}

std::vector<std::uint16_t> child_tables::kept_columns(const table_schema& table) const {
  if (!keeps_whole_rows_ && !table.key.empty())
    return graph_.linked_columns(table);
  std::vector<std::uint16_t> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

std::vector<table_id> child_tables::update(const std::map<table_id, table_ref>& tables) {
  flush();
  graph_ = link_graph{tables};
  std::erase_if(children_, [this](const auto& entry) {
    const bool is_gone = !graph_.children().contains(entry.first);
    if (is_gone)
      state_.discard(folder_of(entry.first, entry.second.generation));
    return is_gone;
  });
  std::vector<table_id> renewed;
  for (const auto& [id, links] : graph_.children()) {
    auto& entry = children_[id];
    auto layout = child_index::layout(links, kept_columns(*links.front().child));
    if (std::exchange(entry.layout, layout) != layout) {
      start_generation(id, entry);
      entry.is_complete = false;
      renewed.push_back(id);
    }
    open_index(id, entry);
  }
  return renewed;
}

void child_tables::file(const batch_ref& rows) {
  if (!rows || std::ranges::none_of(rows->tables, &table_schema::has_unlogged_cascades))
    return;
  for (const auto row : *rows)
    if (auto* entry = find(rows->table_of(row)->id); entry != nullptr)
      entry->index.file(row);
  for (const auto& table : rows->tables)
    if (auto* entry = find(table->id))
      entry->index.flush();
}

void child_tables::flush() {
  for (auto& [id, entry] : children_)
    entry.index.flush();
}

void child_tables::file_partial(const table_schema& table, row_view row) {
  auto* entry = find(table.id);
  if (entry == nullptr)
    return;
  const auto is_null = [row](std::uint16_t column) { return row.is_null(column); };
  const bool leaves_links = row.header().part == update_part::in_place &&
                            std::ranges::all_of(graph_.to_parents(table.id), [&](const link& by) {
                              return std::ranges::all_of(by.key().columns, is_null);
                            });
  if (leaves_links)
    return;
  entry->index.add(entry->index.kept_of(row));
  entry->is_blurred =
      entry->is_blurred || std::ranges::any_of(graph_.linked_columns(table), is_null);
}

void child_tables::clear(table_id id) {
  if (auto* entry = find(id)) {
    start_generation(id, *entry);
    open_index(id, *entry);
  }
}

void child_tables::start_generation(table_id id, child& entry) {
  if (entry.generation != 0)
    state_.discard(folder_of(id, entry.generation));
  entry.generation = ++last_generation_;
}

void child_tables::open_index(table_id id, child& entry) {
  const auto& links = graph_.to_parents(id);
  entry.index = {state_, folder_of(id, entry.generation), links,
                 kept_columns(*links.front().child)};
}

child_tables::child* child_tables::find(table_id id) {
  const auto found = children_.find(id);
  return found != children_.end() ? &found->second : nullptr;
}

bool child_tables::awaits_ancestors(table_id id) const {
  std::set<table_id> seen{id};
  const auto below = graph_.descendants(id);
  for (std::vector<table_id> next{id}; !next.empty();) {
    const auto& links = graph_.to_parents(next.back());
    next.pop_back();
    for (const auto& each : links) {
      if (!each.parent || !seen.insert(each.parent->id).second)
        continue;
      const auto parent = children_.find(each.parent->id);
      if (parent != children_.end() && !parent->second.is_complete &&
          !below.contains(parent->first))
        return true;
      next.push_back(each.parent->id);
    }
  }
  return false;
}

void child_tables::save(state_delta& changes) {
  flush();
  state_map now;
  for (const auto& [id, entry] : children_)
    now[fmt::format("{}{}", id, record_suffix)] =
        json::serialize(json::object{{"complete", entry.is_complete},
                                     {"uncopied", entry.is_uncopied},
                                     {"needs_copy", entry.needs_copy},
                                     {"blurred", entry.is_blurred},
                                     {"generation", entry.generation},
                                     {"layout", entry.layout}});
  for (const auto& [name, stored] : stored_)
    if (!now.contains(name))
      changes[name] = std::nullopt;
  for (const auto& [name, record] : now)
    if (stored_[name] != record)
      changes[name] = record;
  stored_ = std::move(now);
}

} // namespace tailrace
