#include "connectors/mysql/sink/range_sweep.hpp"

#include "connectors/mysql/sink/key_number.hpp"
#include "connectors/mysql/sink/key_reader.hpp"
#include "connectors/mysql/snapshot/key_sql.hpp"
#include "messages/batch_builder.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

namespace tailrace::mysql {
namespace {

constexpr std::size_t page_bytes = std::size_t{2} << 20;

std::size_t rows_per_page(const table_schema& table) {
  std::size_t bytes =
      row_header{.columns = static_cast<std::uint16_t>(table.columns.size())}.fixed_size();
  for (const auto& part : table.key)
    bytes += table.columns[part.column].type.length;
  return page_bytes / bytes;
}

} // namespace

void sweep_range(target_connection& target, const target_table& table, const copied_range& chunk,
                 number_set& written) {
  const auto& source = *table.source;
  if (!table.has_same_keys)
    throw failure{fault::permanent, "cannot tell which rows of the target's {} are to go",
                  to_string(source.name)}
        .cause("it is being copied again, and its key has other types than the source's")
        .remedy("move the rows that are to stay to another table, drop this one on the target, and "
                "run with --resnapshot for it");
  boost::unordered_flat_set<row_key> copied;
  if (chunk.rows)
    for (const auto row : *chunk.rows)
      copied.insert(key_of(source, row));

  // The target's ENUM or SET may have further members.
  table_schema stored{.columns = source.columns};
  for (const auto& part : source.key)
    stored.columns[part.column].type.members = table.plan_of(part.column).type.members;
  const auto page_rows = rows_per_page(source);
  auto range = chunk.range;
  for (auto found = page_rows; found == page_rows;) {
    found = 0;
    batch_builder page;
    // The target's index may have another name than the source's, so none is forced.
    (table.is_plain ? read_keys_plainly
                    : read_keys)(target.session(), table.source,
                                 fmt::format("WHERE {}{} LIMIT {}", range_condition(source, range),
                                             order_clause(source), page_rows),
                                 [&](std::span<const row_view> rows) {
                                   found += rows.size();
                                   for (const auto row : rows)
                                     if (!copied.contains(range.after.emplace(key_of(source, row))))
                                       page.add(table.source, row);
                                 });
    const auto kept = page.finish();
    const auto surplus = rows_in(kept);
    const auto ours =
        those_where(written.contains(key_numbers(stored, source.key, surplus)), surplus);
    target.remove(table, ours);
    target.commit();
    written.erase(key_numbers(stored, source.key, ours));
  }
}

} // namespace tailrace::mysql
