#include "actors/operators/row_layouts.hpp"

#include "actors/expr/program.hpp"
#include "connectors/flink/types.hpp"
#include "messages/packing.hpp"
#include "messages/schema_json.hpp"
#include "state/paged_folder.hpp"

#include <xxhash.h>

#include <algorithm>

namespace tailrace {
namespace {

/// Casts one column of `from` to the type `to`; nothing if no cast leads there.
std::optional<expr::program> cast_between(const table_ref& from, const column& old,
                                          const column& to) {
  using form = expr::expression::form;
  const expr::output_column cast{to.name,
                                 {.what = form::call,
                                  .text = "CAST",
                                  .arguments = {{.what = form::column, .text = old.name}},
                                  .type = flink::logical_type(to, false)},
                                 to.type};
  const auto utc = time_zone::named("UTC");
  try {
    return expr::program{from,
                         {&cast, 1},
                         nullptr,
                         {.local_zone = utc, .server_zone = utc, .tinyint1_as_boolean = false}};
  } catch (const failure&) {
    return std::nullopt;
  }
}

} // namespace

class row_layouts::conversion {
public:
  conversion(table_ref from, const table_schema& to) : from_(std::move(from)) {
    for (const auto& wanted : to.columns) {
      auto& each = columns_.emplace_back(origin{wanted.type});
      const auto found = std::ranges::find(from_->columns, wanted.name, &column::name);
      if (found == from_->columns.end())
        continue;
      if (has_same_form(found->type, wanted.type))
        each.place = found - from_->columns.begin();
      else
        each.cast = cast_between(from_, *found, wanted);
    }
  }

  void run(row_view row, const row_view* logged, std::string& out) {
    batch_builder result;
    auto header = row.header();
    header.columns = static_cast<std::uint16_t>(columns_.size());
    row_writer writer{result, header};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      auto& [type, place, cast] = columns_[i];
      const auto copy = [&](row_view source, std::size_t column) {
        if (source.is_null(column))
          writer.set_null(i);
        else
          writer.set(i, type, source.get(column, type));
      };
      if (batch_builder converted; place)
        copy(row, *place);
      else if (cast && try_cast(*cast, row, converted))
        copy(converted.row_at(0), 0);
      else if (logged != nullptr)
        copy(*logged, i);
      else
        writer.set_null(i);
    }
    writer.commit();
    out = result.row_at(0).encoded();
  }

private:
  struct origin {
    column_type type;
    std::optional<std::size_t> place;
    std::optional<expr::program> cast;
  };

  static bool try_cast(expr::program& cast, row_view row, batch_builder& out) {
    try {
      const row_header header;
      cast.write({&row, 1}, {&header, 1}, out);
      return true;
    } catch (const failure&) {
      return false;
    }
  }

  table_ref from_;
  std::vector<origin> columns_;
};

row_layouts::row_layouts(keyed_state& state, std::string folder)
    : state_(state), folder_(std::move(folder)) {}

row_layouts::~row_layouts() = default;

std::uint64_t row_layouts::id_of(const table_ref& table) {
  return ids_.of(table, [this](const table_ref& full) {
    table_schema layout;
    for (const auto& each : full->columns)
      layout.columns.push_back({each.name, each.type});
    auto text = to_json(layout);
    const std::uint64_t id = XXH3_64bits(text.data(), text.size());
    if (auto name = folder_ + std::to_string(id); !state_.get(name))
      state_.put(std::move(name), std::move(text));
    return id;
  });
}

void row_layouts::pack(std::string& out, const table_ref& table, row_view row) {
  const auto values = row.values();
  auto header = row.header();
  header.size = static_cast<std::uint32_t>(sizeof header + values.size());
  header.flags = 0;
  out.reserve(out.size() + sizeof(std::uint64_t) + header.size);
  pack_number(out, id_of(table));
  pack_number(out, header);
  out += values;
}

bool row_layouts::is_current(std::string_view in, const table_ref& table) {
  return unpack_number<std::uint64_t>(in) == id_of(table);
}

row_view row_layouts::unpack(std::string_view& in, const table_ref& table, std::string& room,
                             const row_view* logged) {
  const std::pair ids{unpack_number<std::uint64_t>(in), id_of(table)};
  const row_view row{in.data()};
  in.remove_prefix(row.header().size);
  if (ids.first == ids.second)
    return row;
  auto& convert = conversions_[ids];
  if (!convert)
    convert =
        std::make_unique<conversion>(std::make_shared<table_schema>(table_from_json(
                                         state_.get(folder_ + std::to_string(ids.first)).value())),
                                     *table);
  convert->run(row, logged, room);
  return row_view{room.data()};
}

bool has_same_form(const column_type& from, const column_type& to) {
  const bool widens_charset = from.charset.starts_with("utf8") && to.charset.starts_with("utf8");
  return from.id == to.id && from.holds_bytes() == to.holds_bytes() &&
         (from.id != type_id::decimal || from.scale == to.scale) &&
         (from.id != type_id::text || from.charset == to.charset || widens_charset) &&
         std::ranges::mismatch(from.members, to.members).in1 == from.members.end();
}

void append_digest(std::string& name, row_view row) {
  pack_number(name, XXH3_128bits(row.values().data(), row.values().size()));
}

void append_identity(std::string& name, const table_schema& table, row_view row,
                     std::string (*reduce)(const column_type&, std::string_view)) {
  if (table.key.empty() ||
      std::ranges::any_of(table.key, [&](key_part part) { return row.is_null(part.column); })) {
    append_digest(name, row);
    return;
  }
  for (const auto& part : table.key) {
    const auto& type = table.columns[part.column].type;
    if (const auto cell = row.get(part.column, type); reduce != nullptr && type.id == type_id::text)
      append_ordered(name, reduce(type, cell.bytes));
    else if (type.holds_bytes())
      append_ordered(name, cell.bytes);
    else
      pack_number(name, __builtin_bswap64(cell.bits));
  }
}

} // namespace tailrace
