#include "actors/operators/materializer.hpp"

#include "actors/operators/key_rivals.hpp"
#include "messages/batch_builder.hpp"
#include "messages/packing.hpp"
#include "messages/row_key.hpp"

#include <algorithm>

namespace tailrace {
namespace {

/// Stands for the table and for what its keys mean, so that other keys start with no rows.
std::string folder_of(const table_schema& table) {
  auto form = std::to_string(table.id);
  for (const auto& part : table.key) {
    const auto& [name, type] =
        std::tie(table.columns[part.column].name, table.columns[part.column].type);
    form += fmt::format(":{}:{}:{}:{}", name, type.collation, static_cast<int>(type.id),
                        type.id == type_id::decimal ? type.scale : 0);
  }
  std::string folder = "rows/";
  pack_number(folder, derived_table_id(form));
  return folder;
}

class materializer final : public row_operator {
public:
  materializer(operator_context& context, std::function<bool(const table_ref&)> applies)
      : context_(context), applies_(std::move(applies)), layouts_(context.state(), "layout/") {}

  void take(const batch_ref& rows, std::size_t /*input*/) override {
    std::vector<paged_folder*> folders;
    folders.reserve(rows->tables.size());
    for (const auto& each : rows->tables)
      folders.push_back(bound_.of(each, [this](const table_ref& table) { return bind(table); }));
    if (std::ranges::count(folders, nullptr) == std::ssize(folders)) {
      context_.emit(rows);
      return;
    }
    batch_builder out;
    out.reserve(rows->bytes.size());
    std::optional<row_view> before;
    for (const auto row : *rows) {
      const auto& table = rows->table_of(row);
      auto* const folder = folders[row.header().table];
      if (folder == nullptr)
        out.add(table, row);
      else if (row.kind() == change_kind::update_before)
        before = row;
      else if (row.is_present())
        settle(table, *folder, std::exchange(before, std::nullopt), row, out);
      else
        settle(table, *folder, row, std::nullopt, out);
    }
    for (auto* const folder : folders)
      if (folder != nullptr)
        folder->flush();
    context_.emit(out.finish());
  }

  void take(const copied_range& chunk, std::size_t /*input*/) override { context_.emit(chunk); }

  schema_change follow(const schema_change& change, std::size_t /*input*/) override {
    if (!change.tables.empty())
      bound_ = {};
    return change;
  }

  std::vector<lineage> trace(const lineage& rows) override { return {rows}; }

private:
  paged_folder* bind(const table_ref& table) {
    if (!table->is_exact || table->key.empty() || (applies_ && !applies_(table)))
      return nullptr;
    const auto name = folder_of(*table);
    return &folders_.try_emplace(name, context_.state(), name).first->second;
  }

  /// Both images have the same key.
  void settle(const table_ref& table, paged_folder& folder, std::optional<row_view> before,
              std::optional<row_view> after, batch_builder& out) {
    const auto change = after ? *after : before.value();
    rivals_.open(folder, table, change);
    const auto was = rivals_.shown(was_room_);
    if (before)
      rivals_.remove(*before);
    if (after)
      rivals_.add(*after);
    rivals_.save();

    const auto is = after ? after : rivals_.shown(is_room_);
    if (!was || !is) {
      // With no rival, or for a row that is older than the job, the change says it all.
      for (const auto& image : {before, after})
        if (image)
          out.add(table, *image, image->kind());
    } else if (after || was->values() != is->values()) {
      auto header = change.header();
      header.table = out.table_index(table);
      header.extent = row_extent::whole;
      header.sequence = 0;
      // Keys that are equal only under a collation make no update.
      const bool is_update = same_key(*table, *was, *is);
      if (header.part != update_part::copied || !is_update)
        header.part = is_update ? update_part::none : update_part::alone;
      header.kind = is_update ? change_kind::update_before : change_kind::remove;
      out.add(*was, header);
      header.kind = is_update ? change_kind::update_after : change_kind::insert;
      out.add(*is, header);
    }
  }

  operator_context& context_;
  std::function<bool(const table_ref&)> applies_;
  row_layouts layouts_;
  key_rivals rivals_{layouts_};
  std::map<std::string, paged_folder> folders_;
  /// Null for a table that is not touched.
  table_bindings<paged_folder*> bound_;
  std::string was_room_;
  std::string is_room_;
};

} // namespace

std::unique_ptr<row_operator> make_materializer(operator_context& context,
                                                std::function<bool(const table_ref&)> applies) {
  return std::make_unique<materializer>(context, std::move(applies));
}

} // namespace tailrace
