#include "ddl_oracle.hpp"

#include "connectors/mysql/ddl/render.hpp"
#include "connectors/mysql/ddl/schema_model.hpp"
#include "support/mysql_server.hpp"
#include "support/seed.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <random>

namespace tailrace::testing {
namespace {

/// Makes statements that are often valid for the tables as they stand. Names come from small
/// pools, so that they collide, swap and come back.
class ddl_generator {
public:
  std::string statement(const mysql::known_tables& known) {
    known_ = known;
    if (known_.size() < 2)
      return expand("CREATE TABLE <t> (id INT <?PRIMARY KEY>, a INT, b <def>, c <def><?, <key>>) "
                    "<?<option>>");
    table_ = std::next(known_.begin(), static_cast<long>(below(known_.size())))->second;
    if (below(8) == 0)
      return expand("<other>");
    std::string sql = "ALTER TABLE <this> <clause>";
    while (below(5) < 2)
      sql += ", <clause>";
    return expand(sql);
  }

private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string one_of(const std::vector<std::string>& choices) {
    return choices.empty() ? "none" : choices[below(choices.size())];
  }

  /// Replaces each `<rule>` by one of its choices, and keeps a third of the `<?optional parts>`.
  std::string expand(std::string_view pattern) {
    const auto open = pattern.find('<');
    if (open == std::string_view::npos)
      return std::string{pattern};
    auto close = open;
    for (int depth = 1; depth > 0;) {
      ++close;
      depth += pattern[close] == '<' ? 1 : pattern[close] == '>' ? -1 : 0;
    }
    const std::string rule{pattern.substr(open + 1, close - open - 1)};
    const auto chosen = !rule.starts_with('?') ? choose(rule) : below(3) == 0 ? rule.substr(1) : "";
    return std::string{pattern.substr(0, open)} +
           expand(chosen + std::string{pattern.substr(close + 1)});
  }

  std::string choose(const std::string& rule) {
    static const std::map<std::string, std::vector<std::string>> rules{
        {"t", {"t1", "t2", "t3", "t4"}},
        {"new", {"a", "b", "c", "d", "e", "f", "G", "id"}},
        {"name", {"", "", "", "k1", "k2", "a", "b"}},
        {"text",
         {"CHAR(4)", "VARCHAR(2)", "VARCHAR(20)", "TINYTEXT", "TEXT", "TEXT(99)",
          "ENUM('x', 'y ')"}},
        {"charset", {"latin1", "utf8mb4", "utf8", "gbk", "latin1 COLLATE latin1_bin"}},
        {"type",
         {"INT", "INT", "INT <?DEFAULT 5>", "BIGINT UNSIGNED", "SMALLINT(3) <?ZEROFILL>",
          "DECIMAL(5,2) <?DEFAULT 1>", "TIMESTAMP", "DATETIME <?DEFAULT NOW()>", "VARBINARY(6)",
          "BLOB", "<text>", "<text> CHARSET <charset>", "VARCHAR(8) DEFAULT 'é'"}},
        {"def",
         {"<type> <?NOT NULL>", "<type> <?NULL> <?COMMENT 'c'>", "<type> <?NOT NULL> <?UNIQUE>"}},
        {"place", {"", "", "FIRST", "AFTER <col>", "AFTER <new>"}},
        {"part", {"<col>", "<col>", "<col> DESC", "<col>(3)"}},
        {"key",
         {"INDEX <name> (<part><?, <part>>)", "UNIQUE <name> (<part><?, <part>>)",
          "PRIMARY KEY (<part><?, <part>>)",
          "<?CONSTRAINT f<t>> FOREIGN KEY <name> (<col>) REFERENCES <t> (id) <?ON DELETE CASCADE>",
          "FOREIGN KEY (a) REFERENCES <t> (<new>)", "CHECK (<col> IS NOT NULL)"}},
        {"option",
         {"CHARSET <charset>", "COLLATE utf8mb4_bin", "COMMENT 'note'", "ROW_FORMAT = DYNAMIC",
          "STATS_PERSISTENT = 0", "STATS_PERSISTENT = DEFAULT"}},
        {"clause",
         {"ADD <new> <def> <place>", "ADD <new> <def> <place>", "ADD <key>", "ADD <key>",
          "ADD <key>", "DROP <col>", "MODIFY <col> <def> <place>",
          "CHANGE <col> <new> <def> <place>", "RENAME COLUMN <col> TO <new>",
          "ALTER <col> SET DEFAULT 1", "ALTER <col> DROP DEFAULT", "<drop>", "<drop>",
          "RENAME INDEX <index> TO k<t>", "<option>", "<?CONVERT TO >CHARSET <charset>",
          "<?RENAME TO <t>, >FORCE"}},
        {"other",
         {"DROP TABLE <this>", "DROP TABLE <this>", "CREATE TABLE <t> LIKE <this>",
          "RENAME TABLE <this> TO <t>", "RENAME TABLE t1 TO spare, t2 TO t1, spare TO t2",
          "CREATE INDEX i<t> ON <this> (<part>)", "DROP INDEX <index> ON <this>"}},
    };
    if (rules.contains(rule)) {
      const auto choice = one_of(rules.at(rule));
      // MariaDB hashes a unique key on such a column, and the job refuses that.
      const bool is_large = choice == "BLOB" || choice.find("TEXT") != std::string::npos;
      return is_large && default_mysql_version() == mariadb ? "VARCHAR(30)" : choice;
    }
    if (known_.size() < 2)
      return one_of({"a", "b", "c"});
    if (rule == "this")
      return table_->name.table;
    std::vector<std::string> choices;
    if (rule == "col")
      return table_->columns[below(table_->columns.size())].name;
    const auto add = [&](const auto& constraints) {
      for (const auto& each : constraints)
        choices.push_back(rule == "drop" ? mysql::ddl::spell_drop(each) : quote_name(each.name));
    };
    const auto model = mysql::ddl::model_of(*table_);
    add(model.indexes);
    add(model.foreign_keys);
    add(model.checks);
    return one_of(choices);
  }

  mysql::known_tables known_;
  table_ref table_;
  std::mt19937 random_{test_seed()};
};

/// The job reads a table anew after a statement that it cannot follow. There may be few, and on
/// MySQL of one kind; here they make the test go on with new tables.
void follow_random_statements(int count) {
  std::optional<ddl_oracle> oracle{std::in_place};
  ddl_generator generator;
  int refused = 0;
  for (int accepted = 0, tried = 0; accepted < count; ++tried) {
    REQUIRE(tried < 100 * count);
    if (tried % 50 == 0)
      oracle->set(fmt::format("explicit_defaults_for_timestamp = {}", tried % 150 != 100));
    try {
      accepted += oracle->attempt(generator.statement(oracle->known())) ? 0 : 1;
    } catch (const mysql::ddl_not_understood& why) {
      const bool is_known =
          default_mysql_version() == mariadb ||
          std::string_view{why.what()}.find("fits the index") != std::string_view::npos;
      if (!is_known || ++refused > count / 20)
        throw;
      oracle.emplace();
    }
  }
}

} // namespace

TEST_CASE("random DDL is followed as the server runs it", "[ddl]") {
  follow_random_statements(100);
}

TEST_CASE("much random DDL is followed as the server runs it", "[.soak]") {
  follow_random_statements(1000);
}

} // namespace tailrace::testing
