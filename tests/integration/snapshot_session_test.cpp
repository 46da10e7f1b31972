#include "connectors/mysql/ddl/table_definition.hpp"
#include "connectors/mysql/snapshot/session.hpp"
#include "support/copy_scenario.hpp"

#include <catch2/catch.hpp>

namespace tailrace::testing {
namespace {

mysql::snapshot_setup setup_for(const mysql_server& server) {
  return {.server = {.hostname = "127.0.0.1",
                     .port = server.port(),
                     .username = reader_account().user,
                     .password = reader_account().password}};
}

table_ref table_of(copy_scenario& copy) {
  return std::make_shared<const table_schema>(mysql::parse_create_table(
      {copy.database, "t"}, copy.source.rows("SHOW CREATE TABLE t").at(0).at(1).value()));
}

} // namespace

TEST_CASE("a chunk has only the wanted columns and rows, and ends though few rows pass",
          "[snapshot]") {
  copy_scenario copy;
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT, unwanted INT);"
                      "INSERT INTO t SELECT n, n, n FROM " +
                      numbers(1000));
  auto setup = setup_for(copy.source_server);
  setup.columns_of = [](const table_schema&) { return std::vector{true, true, false}; };
  setup.condition_of = [](const table_schema&) { return "(n % 300 = 0 OR n BETWEEN 500 AND 529)"; };
  const auto session = mysql::open_snapshot_session(setup, {});

  chunk task{.table = table_of(copy), .limit = {10, 1 << 20}};
  std::vector<std::string> ids;
  int chunks = 0;
  do {
    const auto content = session->read(task);
    for (const row_batch none; const auto row : content.rows ? *content.rows : none) {
      CHECK(row.is_null(2));
      ids.push_back(std::to_string(row.get(1, {}).bits));
    }
    task.range.after = content.cut_at;
    ++chunks;
  } while (task.range.after);
  CHECK(ids == copy.source.column("SELECT n FROM t WHERE " + setup.condition_of(*task.table)));
  CHECK(chunks >= 1000 / 20);

  const std::uint64_t failing_id = 7;
  task.keys = {row_key{reinterpret_cast<const char*>(&failing_id), sizeof failing_id}};
  CHECK(session->read(task).rows);
}

TEST_CASE("tables are estimated together, each by its own rows", "[snapshot]") {
  copy_scenario copy;
  copy_scenario other;
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE `it's` LIKE t;"
                      "INSERT INTO t VALUES (1), (2); INSERT INTO `it's` VALUES (1), (2), (3);"
                      "ANALYZE TABLE t, `it's`");
  other.source.execute("CREATE TABLE t (id INT PRIMARY KEY) SELECT n AS id FROM " + numbers(5) +
                       "; ANALYZE TABLE t");
  std::vector<table_ref> tables;
  for (const table_name& name : {table_name{copy.database, "it's"}, table_name{other.database, "t"},
                                 table_name{copy.database, "gone"}, table_name{copy.database, "t"}})
    tables.push_back(std::make_shared<const table_schema>(table_schema{.name = name}));

  std::vector<std::uint64_t> rows;
  for (const auto size :
       mysql::open_snapshot_session(setup_for(copy.source_server), {})->estimate(tables))
    rows.push_back(size.rows);
  CHECK(rows == std::vector<std::uint64_t>{3, 5, 0, 2});
}

} // namespace tailrace::testing
