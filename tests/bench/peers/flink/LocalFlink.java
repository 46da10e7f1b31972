import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** The settings of a Flink inside this process, and of the MySQL source on it. */
final class LocalFlink {
  /** One for each reader of a snapshot. */
  static final String SERVER_IDS = "5401-5656";

  /** The binlog has one reader whatever the parallelism, so more would only idle. */
  static Configuration configuration(boolean snapshots) {
    Path folder = Path.of(Trial.text("dir"));
    return Configuration.fromMap(
        Map.of(
            "parallelism.default", snapshots ? Trial.text("threads") : "1",
            // Chained operators pass rows on without copying them.
            "pipeline.object-reuse", "true",
            // The source depends on checkpoints. They are ten times rarer than tailrace's.
            "execution.checkpointing.interval", "10s",
            "execution.checkpointing.dir", folder.toUri().toString(),
            "io.tmp.dirs", folder.toString(),
            // A failure ends the run instead of slowing it.
            "restart-strategy.type", "none",
            // No rows cross the network stack, which takes its memory at the start.
            "taskmanager.memory.network.min", "8m",
            "taskmanager.memory.network.max", "8m",
            "rest.bind-address", "localhost"));
  }

  /**
   * Each chunk has a fixed cost, so large tables get larger ones than by default. But each reader
   * holds a whole chunk, and its first is read before the clocks start, so they stay a small share.
   */
  static int chunkRows() {
    return (int) Math.max(8096, Math.min(Trial.number("rows") / 100, 100_000));
  }

  /** Debezium's settings under the source. */
  static Map<String, String> debezium() {
    return Map.of(
        "database.ssl.mode", Trial.sslMode(),
        // How long the reader sleeps when it finds the queue empty; by default half a second.
        "poll.interval.ms", "10");
  }

  /** Connector/J's settings under the source. */
  static Map<String, String> jdbc() {
    return Map.of(
        "sslMode", Trial.sslMode(),
        "allowPublicKeyRetrieval", "true",
        "queryInterceptors", RenamedStatement.class.getName());
  }
}
