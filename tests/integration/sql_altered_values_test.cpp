#include "support/sql_scenario.hpp"

#include <catch2/catch.hpp>

namespace tailrace::testing {

TEST_CASE("a target without a key follows an ALTER TABLE that rounds its source's values") {
  sql_scenario test;
  test.source.execute("CREATE TABLE t (id INT PRIMARY KEY, v DECIMAL(6, 2));"
                      "INSERT INTO t VALUES (1, 1.25), (2, 1.25), (3, 7)");
  test.target.execute("CREATE TABLE amounts (v DECIMAL(6, 2))");
  test.script = "CREATE TABLE t (v DECIMAL(6, 2))" + test.on_source("t") +
                "CREATE TABLE amounts (v DECIMAL(6, 2))" + test.on_target("amounts") +
                "INSERT INTO amounts SELECT v FROM t;";
  test.catch_up();
  test.source.execute("ALTER TABLE t MODIFY v DECIMAL(6, 1); DELETE FROM t WHERE id = 2");
  test.catch_up();
  CHECK(test.target_rows("SELECT v FROM amounts") == "1.30 7.00");
}

TEST_CASE("a target with another key follows an ALTER TABLE that rounds its source's values") {
  sql_scenario test;
  test.source.execute("CREATE TABLE t (id INT PRIMARY KEY, k INT NOT NULL, v DECIMAL(6, 2));"
                      "INSERT INTO t VALUES (1, 1, 1.25), (2, 2, 2.25), (3, 3, 3.25)");
  test.target.execute("CREATE TABLE amounts (k INT PRIMARY KEY, v DOUBLE)");
  test.script = "CREATE TABLE t (k INT, v DECIMAL(6, 2))" + test.on_source("t") +
                "CREATE TABLE amounts (k INT, v DOUBLE, PRIMARY KEY (k) NOT ENFORCED)" +
                test.on_target("amounts") + "INSERT INTO amounts SELECT k, v * 2 FROM t;";
  test.catch_up();
  test.source.execute("ALTER TABLE t MODIFY v DECIMAL(6, 1); DELETE FROM t WHERE id = 2");
  test.catch_up();
  test.source.execute("DELETE FROM t WHERE id = 3");
  test.catch_up();
  CHECK(test.target_rows("SELECT v FROM amounts") == "2.6");
}

} // namespace tailrace::testing
