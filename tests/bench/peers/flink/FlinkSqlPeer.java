import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;

/** Gives Flink SQL the queries of tailrace's benchmarks, over tables of `mysql-cdc`. */
public class FlinkSqlPeer {
  private static TableEnvironment flink;

  public static void main(String[] arguments) throws Exception {
    String work = Trial.parse(arguments, "project", "filter", "lookup");
    long rows = Trial.number("rows");
    Trial.measure(work.equals("filter") ? rows - rows / 10 : rows, () -> run(work));
  }

  private static void run(String work) throws Exception {
    flink = TableEnvironment.create(LocalFlink.configuration(work.equals("lookup")));
    // Only tells the tables' columns.
    flink.executeSql(
        "CREATE CATALOG mysql "
            + with(
                Map.of(
                    "type", "jdbc",
                    "base-url", "jdbc:mysql://" + Trial.text("host") + ":" + Trial.text("port"),
                    "default-database", Trial.text("database"))));
    String query =
        switch (work) {
          case "lookup" -> lookup();
          case "filter" -> projection() + " WHERE id % 10 <> 0";
          default -> projection();
        };
    flink.sqlQuery(query).executeInsert(TableDescriptor.forConnector("counter").build()).await();
  }

  private static String projection() {
    declareChanges(
        "t",
        Trial.text("table", "t"),
        Map.of(
            "scan.startup.mode", "specific-offset",
            "scan.startup.specific-offset.file", Trial.text("file"),
            "scan.startup.specific-offset.pos", Trial.text("offset")));
    return "SELECT *, id * 2 AS twice FROM t";
  }

  private static String lookup() {
    declareChanges(
        "t (pt AS PROCTIME())",
        Trial.text("table", "orders"),
        Map.of("scan.startup.mode", "snapshot"));
    declare(
        "buyers",
        "buyers",
        Map.of(
            "connector", "jdbc",
            "url", Trial.url(""),
            // The only cache that this connector has, as large as tailrace's.
            "lookup.cache", "PARTIAL",
            "lookup.partial-cache.max-rows", "100000"));
    return "SELECT o.id, b.city FROM t AS o "
        + "JOIN buyers FOR SYSTEM_TIME AS OF o.pt AS b ON o.buyer = b.id";
  }

  private static void declareChanges(String head, String table, Map<String, String> startup) {
    var options = new HashMap<>(startup);
    options.put("connector", "mysql-cdc");
    options.put("hostname", Trial.text("host"));
    options.put("port", Trial.text("port"));
    options.put("database-name", Trial.text("database"));
    options.put("server-id", LocalFlink.SERVER_IDS);
    options.put("scan.incremental.snapshot.chunk.size", String.valueOf(LocalFlink.chunkRows()));
    LocalFlink.debezium().forEach((key, value) -> options.put("debezium." + key, value));
    LocalFlink.jdbc().forEach((key, value) -> options.put("jdbc.properties." + key, value));
    declare(head, table, options);
  }

  /** Declares `head`, a name with any further columns, with the columns of the source's `table`. */
  private static void declare(String head, String table, Map<String, String> connector) {
    var options = new HashMap<>(connector);
    options.put("table-name", table);
    flink.executeSql(
        "CREATE TABLE %s %s LIKE mysql.`%s`.`%s` (EXCLUDING OPTIONS)"
            .formatted(head, with(options), Trial.text("database"), table));
  }

  /** A WITH clause of these options and the account. */
  private static String with(Map<String, String> others) {
    var options = new HashMap<>(others);
    options.put("username", Trial.text("user"));
    options.put("password", Trial.text("password"));
    return options.entrySet().stream()
        .map(each -> "'%s' = '%s'".formatted(each.getKey(), each.getValue().replace("'", "''")))
        .collect(joining(", ", "WITH (", ")"));
  }
}
