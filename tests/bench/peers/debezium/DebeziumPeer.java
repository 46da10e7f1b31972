import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import io.debezium.engine.format.SerializationFormat;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import javax.management.ObjectName;

/** Drives the Debezium engine with its MySQL connector. */
public class DebeziumPeer {
  public static void main(String[] arguments) throws Exception {
    String work = Trial.parse(arguments, "binlog", "json", "snapshot", "latency");
    Properties settings = new Properties();
    settings.load(DebeziumPeer.class.getResourceAsStream("engine.properties"));
    settings.put("database.hostname", Trial.text("host"));
    settings.put("database.port", Trial.text("port"));
    settings.put("database.user", Trial.text("user"));
    settings.put("database.password", Trial.text("password"));
    settings.put("database.ssl.mode", Trial.sslMode());
    settings.put("database.include.list", Trial.text("database"));
    settings.put("offset.storage.file.filename", offsets().toString());
    switch (work) {
      case "latency" -> {
        replicate(settings);
        return;
      }
      case "snapshot" -> {
        settings.put("snapshot.mode", "initial_only");
        // The threads share the chunks of each table.
        settings.put("snapshot.max.threads", Trial.text("threads"));
      }
      default -> {
        storeOffset();
        // Takes the tables' present definitions, then goes on from the stored offset.
        settings.put("snapshot.mode", "recovery");
      }
    }
    Runnable engine =
        work.equals("json")
            ? engine(Json.class, settings, events -> {})
            : engine(Connect.class, settings, events -> {});
    Trial.measure(Trial.number("rows"), engine::run);
  }

  private static Path offsets() {
    return Path.of(Trial.text("dir"), "offsets");
  }

  /** The connector has no option for where to start, so this writes what its store would hold. */
  private static void storeOffset() throws IOException {
    String key = "[\"peer\",{\"server\":\"peer\"}]";
    String value =
        "{\"file\":\"%s\",\"pos\":%d}".formatted(Trial.text("file"), Trial.number("offset"));
    try (var out = new ObjectOutputStream(Files.newOutputStream(offsets()))) {
      out.writeObject(new HashMap<>(Map.of(key.getBytes(UTF_8), value.getBytes(UTF_8))));
    }
  }

  /** An engine that hands each batch to `use`, with all values converted, and counts it. */
  private static <T> Runnable engine(
      Class<? extends SerializationFormat<T>> format,
      Properties settings,
      Consumer<List<ChangeEvent<T, T>>> use) {
    return DebeziumEngine.create(format)
        .using(settings)
        .using(
            (boolean succeeded, String message, Throwable error) -> {
              if (!succeeded) {
                Trial.fail(new IllegalStateException(message, error));
              }
            })
        .notifying(
            (events, committer) -> {
              use.accept(events);
              Trial.count(events.size());
              // The offset of the last event covers the others.
              if (!events.isEmpty()) {
                committer.markProcessed(events.get(events.size() - 1));
              }
              committer.markBatchFinished();
            })
        .build();
  }

  private static void replicate(Properties settings) throws Exception {
    settings.put("snapshot.mode", "no_data");
    // A batch that is not full waits this long; by default it is half a second.
    settings.put("poll.interval.ms", "1");
    new Thread(engine(Connect.class, settings, new Upserter()::apply)).start();
    var beans = ManagementFactory.getPlatformMBeanServer();
    var stream =
        new ObjectName("debezium.mysql:type=connector-metrics,context=streaming,server=peer");
    while (!beans.isRegistered(stream) || !(Boolean) beans.getAttribute(stream, "Connected")) {
      Thread.sleep(20);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(Trial::report));
    System.out.println("ready");
  }
}
