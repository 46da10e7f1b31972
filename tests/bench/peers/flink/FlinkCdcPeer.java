import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSourceBuilder;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import org.apache.flink.cdc.connectors.shaded.org.apache.kafka.connect.source.SourceRecord;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.util.Collector;

/** Drives Flink CDC's MySQL source. */
public class FlinkCdcPeer {
  /** Counts the decoded records, and so spares Flink making rows of its own from them. */
  private static class Counter implements DebeziumDeserializationSchema<Long> {
    @Override
    public void deserialize(SourceRecord change, Collector<Long> out) {
      Trial.count(1);
    }

    @Override
    public TypeInformation<Long> getProducedType() {
      return Types.LONG;
    }
  }

  public static void main(String[] arguments) throws Exception {
    boolean snapshots = Trial.parse(arguments, "binlog", "snapshot").equals("snapshot");
    var source =
        MySqlSource.<Long>builder()
            .hostname(Trial.text("host"))
            .port((int) Trial.number("port"))
            .username(Trial.text("user"))
            .password(Trial.text("password"))
            .databaseList(Trial.text("database"))
            .tableList(Trial.text("database") + "\\..*")
            .serverId(LocalFlink.SERVER_IDS)
            .splitSize(LocalFlink.chunkRows())
            .debeziumProperties(properties(LocalFlink.debezium()))
            .jdbcProperties(properties(LocalFlink.jdbc()))
            .deserializer(new Counter())
            .startupOptions(
                snapshots
                    ? StartupOptions.snapshot()
                    : StartupOptions.specificOffset(Trial.text("file"), Trial.number("offset")));
    nameChunkKeys(source);
    var flink =
        StreamExecutionEnvironment.createLocalEnvironment(LocalFlink.configuration(snapshots));
    flink
        .fromSource(source.build(), WatermarkStrategy.noWatermarks(), "mysql")
        .sinkTo(new DiscardingSink<>());
    Trial.measure(Trial.number("rows"), flink::execute);
  }

  /** A keyless table needs a column to be split by. It gets its first that is NOT NULL. */
  private static void nameChunkKeys(MySqlSourceBuilder<?> source) throws SQLException {
    String query =
        """
        SELECT table_name, SUBSTRING_INDEX(GROUP_CONCAT(column_name
                 ORDER BY is_nullable = 'YES', ordinal_position), ',', 1)
        FROM information_schema.columns WHERE table_schema = DATABASE()
        GROUP BY table_name HAVING SUM(column_key = 'PRI') = 0""";
    try (var connection = Trial.connect("", "");
        var keyless = connection.createStatement().executeQuery(query)) {
      while (keyless.next()) {
        source.chunkKeyColumn(
            new ObjectPath(Trial.text("database"), keyless.getString(1)), keyless.getString(2));
      }
    }
  }

  private static Properties properties(Map<String, String> settings) {
    var properties = new Properties();
    properties.putAll(settings);
    return properties;
  }
}
