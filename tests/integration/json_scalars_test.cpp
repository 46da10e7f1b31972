// Dates, times and bytes inside JSON documents, which print just as strings do.

#include "support/copy_scenario.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace tailrace::testing {
namespace {

constexpr auto documents = R"(INSERT INTO t (id, j) VALUES
  (1, '{"plain": 1}'),
  (2, '["2020-01-02", "2020-01-02 03:04:05.000000", "03:04:05.000000", "base64:type15:AP8="]'),
  (3, JSON_ARRAY(DATE '2020-01-02', TIMESTAMP '2020-01-02 03:04:05', TIME '-03:04:05.5', X'00FF')),
  (4, JSON_OBJECT('a.b', '2020-01-02', 'a', JSON_OBJECT('b', DATE '2020-01-02'), '', '2020-01-02',
                  'é', JSON_ARRAY('2020-01-02', DATE '2020-01-02'), 'q"\\', '03:04:05.000000',
                  '2020-01-02', TIME '03:04:05', 'pad', REPEAT('p', 2000))),
  (5, CAST(DATE '2020-02-31' AS JSON)),
  (6, JSON_ARRAY(CAST('0000-00-00' AS DATE), X'', CAST(REPEAT('b', 200) AS BINARY(200)))),
  (7, JSON_ARRAY(1.7976931348623157e308, 0.30000000000000004e0, 19.50, '2020-01-02', '9999-99-99')),
  (8, CAST('"2020-01-02"' AS JSON)),
  (9, NULL))";

/// The text of each document, and the type of all that is in it.
std::vector<sql_row> contents(mysql_client& server) {
  return server.rows(R"(SELECT id, CAST(j AS CHAR), JSON_TYPE(j), n, JSON_TYPE(v) FROM t
    LEFT JOIN JSON_TABLE(JSON_MERGE_PRESERVE(IFNULL(j->'$**.*', '[]'), IFNULL(j->'$**[*]', '[]')),
                         '$[*]' COLUMNS (n FOR ORDINALITY, v JSON PATH '$')) AS parts ON TRUE
    ORDER BY id, n)");
}

} // namespace

TEST_CASE("dates, times and bytes in JSON keep their types, and so do strings like them",
          "[json]") {
  const auto [key, is_transformed] = GENERATE(
      table<std::string, bool>({{"PRIMARY KEY", false}, {"", false}, {"PRIMARY KEY", true}}));
  CAPTURE(key, is_transformed);
  copy_scenario copy;
  if (is_transformed)
    copy.job.rules = fmt::format(
        R"(transform: [{{source-table: {}.t, projection: "id, j, CONCAT(j, '') AS shown"}}])",
        copy.database);
  const auto follow = [&](const std::string& statements) {
    CAPTURE(statements);
    copy.source.execute(statements);
    copy.job.catch_up();
    auto target = copy.target_server.connect(copy.database);
    if (is_transformed)
      CHECK(target.number("SELECT COUNT(*) FROM t WHERE NOT shown <=> CAST(j AS CHAR)") == 0);
    CHECK(contents(target) == contents(copy.source));
  };
  follow(fmt::format("SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE t (id INT {}, j JSON); {}",
                     key, documents));
  follow("INSERT INTO t SELECT id + 100, j FROM t; DELETE FROM t WHERE id IN (3, 5, 106);"
         "SET binlog_row_value_options = PARTIAL_JSON;"
         "UPDATE t SET j = JSON_SET(j, '$.a.b', '2020-01-02', '$.pad', DATE '2020-01-02') "
         "WHERE id IN (4, 104)");
}

TEST_CASE("a text column gets a JSON document with a date as MySQL prints it", "[json]") {
  copy_scenario copy;
  copy.source.execute("CREATE TABLE t (id INT PRIMARY KEY, j JSON);"
                      "INSERT INTO t VALUES (1, JSON_ARRAY(DATE '2020-01-02'))");
  auto target = copy.prepare_target("CREATE TABLE t (id INT PRIMARY KEY, j LONGTEXT)");
  copy.job.catch_up();
  CHECK(target.text("SELECT j FROM t") == R"(["2020-01-02"])");
}

} // namespace tailrace::testing
