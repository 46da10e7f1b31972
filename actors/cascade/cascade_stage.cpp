#include "actors/cascade/cascade_stage.hpp"

namespace tailrace {
namespace {

using action = table_change::action;

bool has_links(const table_ref& table) {
  return table && table->has_unlogged_cascades;
}

} // namespace

void cascade_stage::restore(std::span<const table_ref> tables, const state_map& state,
                            bool after_crash) {
  after_crash_ = after_crash;
  for (const auto& table : tables) {
    tables_[table->id] = table;
    // A cascade may have removed rows that a lost run delivered, and that no index has.
    backfill_.restore(table, state, after_crash, has_links(table) && !needs_full_rows_);
  }
  renew_indexes({});
}

void cascade_stage::apply(std::span<const table_change> changes) {
  // For each new table, whether it has rows that are not going to be copied.
  std::map<table_id, bool> created;
  for (auto change : changes) {
    if (change.after)
      tables_[change.after->id] = change.after;
    else
      tables_.erase(change.before->id);
    if (change.what == action::created)
      created[change.after->id] = change.has_skipped_rows;
    // Of an ancestor that is not captured, only an index is wanted.
    if (change.after && change.after->is_hidden && !has_links(change.after))
      change.needs_copy = false;
    backfill_.apply(change);
    if (auto* child = change.needs_copy ? children_.find(change.after->id) : nullptr)
      child->is_uncopied = false;
  }
  if (changes.empty() ||
      (children_.all().empty() && std::ranges::none_of(changes, has_links, &table_change::after)))
    return;
  renew_indexes(created);
  for (const auto& change : changes) {
    if (auto* child =
            change.what == action::truncated ? children_.find(change.after->id) : nullptr) {
      children_.clear(change.after->id);
      child->is_complete = true;
      child->is_uncopied = false;
    }
    // Its changes were skipped for a while, and with them their cascades.
    if (change.what == action::created && change.needs_copy)
      for (const auto id : children_.graph().descendants(change.after->id))
        if (!created.contains(id))
          order_.note_missed(id);
  }
}

void cascade_stage::copy_again(table_id id) {
  backfill_.copy_again(id);
  if (auto* child = children_.find(id))
    child->is_uncopied = false;
}

void cascade_stage::renew_indexes(const std::map<table_id, bool>& created) {
  order_.reconsider();
  for (const auto id : children_.update(tables_)) {
    auto& child = *children_.find(id);
    if (const auto fresh = created.find(id); fresh != created.end()) {
      child.is_uncopied = fresh->second;
      child.is_complete = !child.is_uncopied && !backfill_.is_copying(id);
    }
    if (!child.is_complete && !backfill_.is_untouched(id))
      backfill_.copy_again(id);
  }
}

bool cascade_stage::is_linked(const table_schema& table) const {
  return table.is_hidden || table.has_unlogged_cascades ||
         !children_.graph().to_children(table.id).empty();
}

void cascade_stage::filter(const batch_ref& changes, const stream_mark& from) {
  if (!changes || std::ranges::none_of(changes->tables, [this](const table_ref& table) {
        return is_linked(*table);
      })) {
    backfill_.filter(changes, from);
    return;
  }
  passed_.emplace();
  batch_builder earlier;
  bool is_second_image = false;
  for (auto at = changes->begin(); at != changes->end();) {
    const auto row = *at;
    const auto header = row.header();
    const auto& table = changes->table_of(row);
    const bool has_second =
        row.kind() == change_kind::update_before || header.part == update_part::old_key;
    ++at;
    if (!is_second_image && (header.flags & row_header::skips_cascades) == 0 &&
        !children_.graph().to_children(table->id).empty()) {
      const auto second = has_second ? *at : row;
      if (!row.is_present())
        follow(table, row, has_second ? &second : nullptr, earlier, from);
      else if (header.extent != row_extent::whole && header.part == update_part::in_place)
        follow(table, row, &row, earlier, from);
    }
    is_second_image = has_second;
    if (row.is_present() && header.extent == row_extent::keyed)
      children_.file_partial(*table, row);
    if (!table->is_hidden || table->has_unlogged_cascades)
      earlier.add(table, row);
  }
  backfill_.filter(earlier.finish(), from);
  port_.emit(passed_->finish());
  passed_.reset();
}

void cascade_stage::follow(const table_ref& table, row_view before, const row_view* after,
                           batch_builder& earlier, const stream_mark& from) {
  auto old_row = cells_of(*table, before);
  const auto new_row = after != nullptr ? cells_of(*table, *after) : cells{};
  const bool is_whole = before.header().extent == row_extent::whole &&
                        (after == nullptr || after->header().extent == row_extent::whole);
  // An update that is logged in part has no first image, but is known to keep its key.
  for (std::size_t column = 0; before.is_present() && column < old_row.size(); ++column)
    if (std::ranges::count(table->key, column, &key_part::column) == 0)
      old_row[column].reset();
  if (is_whole && after != nullptr &&
      std::ranges::all_of(children_.graph().to_children(table->id), [&](const link& by) {
        return select(old_row, by.parent_columns) == select(new_row, by.parent_columns);
      }))
    return;

  // The indexes must have all that came before.
  backfill_.filter(earlier.finish(), from);
  cascade_walk walk{children_,
                    backfill_,
                    port_,
                    {.is_exact = needs_full_rows_,
                     .may_repeat = !needs_full_rows_ && after_crash_ && !from.is_past_opening}};
  walk.start(*table, old_row, after != nullptr ? &new_row : nullptr, is_whole);
  for (const auto& [id, drawer] : walk.searched)
    searched_.note(id, drawer);
  // A row that is not delivered yet may have moved into a range that is.
  for (const auto id : walk.rekeyed)
    if (backfill_.is_copying(id))
      walk.missed.insert(id);
  for (const auto id : walk.missed)
    order_.note_missed(id);
  backfill_.filter(walk.rows(before), from);
}

const stream_mark* cascade_stage::open(const chunk& task, const stream_mark& now) {
  const auto* opened = backfill_.open(task, now);
  if (opened != nullptr && task.keys.empty() && task.table->has_unlogged_cascades)
    searched_.open(task.id, task.table->id);
  return opened;
}

bool cascade_stage::is_outdated(chunk_id id, const batch_ref& rows) {
  const auto table = searched_.searched_table(id);
  return rows && table && searched_.would_have_found(id, *rows, children_.find(*table)->index);
}

void cascade_stage::release(chunk_id id, std::optional<key_range> rest, bool overflowed) {
  searched_.close(id);
  port_.release(id, std::move(rest), overflowed);
}

void cascade_stage::emit(payload content) {
  // A table without a key keeps the rows of a missed cascade until its next copy empties it, and
  // later rows could collide with them on a unique value.
  const auto is_withheld = [this](const table_ref& table) {
    const auto* child = table->key.empty() ? children_.find(table->id) : nullptr;
    return table->is_hidden || (child != nullptr && child->needs_copy);
  };
  const auto rows = rows_of(content);
  children_.file(rows);
  if (const auto* chunk = chunk_of(content)) {
    if (chunk->table->key.empty() && chunk->replaces)
      children_.clear(chunk->table->id);
    auto* child = children_.find(chunk->table->id);
    const bool is_shown = !is_withheld(chunk->table) && (child == nullptr || !child->is_uncopied);
    if (child != nullptr && chunk->is_last) {
      child->is_complete = true;
      child->is_uncopied = false;
      order_.reconsider();
    }
    if (is_shown)
      port_.emit(std::move(content));
  } else if (rows && (passed_ || std::ranges::any_of(rows->tables, is_withheld))) {
    batch_builder own;
    auto& shown = passed_ ? *passed_ : own;
    for (const auto row : *rows)
      if (const auto& table = rows->table_of(row); !is_withheld(table))
        shown.add(table, row);
    if (!passed_)
      port_.emit(own.finish());
  } else if (!passed_) {
    port_.emit(rows);
  }
}

void cascade_stage::request_chunks() {
  for (auto& [id, child] : children_.all())
    child.is_blurred = child.is_blurred && backfill_.lacks_rows(id);
  order_.start_due();
  backfill_.request_chunks();
}

state_delta cascade_stage::save() {
  auto changes = backfill_.save();
  children_.save(changes);
  return changes;
}

} // namespace tailrace
