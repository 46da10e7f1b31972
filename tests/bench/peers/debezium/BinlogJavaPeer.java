import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.*;
import com.github.shyiko.mysql.binlog.event.deserialization.*;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer.CompatibilityMode;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** Drives mysql-binlog-connector-java, the decoder under Debezium, by itself. */
public class BinlogJavaPeer {
  /** The captured tables only. */
  private static final Map<Long, TableMapEventData> tables = new HashMap<>();

  private static final byte[] skipped = new byte[8192];

  public static void main(String[] arguments) throws Exception {
    Trial.parse(arguments, "binlog");
    // A run takes seconds, much of which would be the JIT's without this first pass.
    readLog(rows -> {});
    Trial.measure(Trial.number("rows"), () -> readLog(Trial::count));
  }

  private static void readLog(LongConsumer count) throws IOException {
    var client =
        new BinaryLogClient(
            Trial.text("host"),
            (int) Trial.number("port"),
            Trial.text("user"),
            Trial.text("password"));
    client.setSSLMode(SSLMode.valueOf(Trial.sslMode()));
    client.setBinlogFilename(Trial.text("file"));
    client.setBinlogPosition(Trial.number("offset"));
    // Stops at the end of the log.
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setEventDeserializer(deserializer());
    String database = Trial.text("database");
    client.registerEventListener(event -> count.accept(take(event.getData(), database)));
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient client, Exception error) {
            Trial.fail(error);
          }

          @Override
          public void onEventDeserializationFailure(BinaryLogClient client, Exception error) {
            Trial.fail(error);
          }
        });
    client.connect();
  }

  /** Notes captured tables, and returns how many of their rows the event changes. */
  private static int take(EventData event, String database) {
    if (event instanceof TableMapEventData table && table.getDatabase().equals(database)) {
      tables.put(table.getTableId(), table);
    } else if (event instanceof WriteRowsEventData e && tables.containsKey(e.getTableId())) {
      return e.getRows().size();
    } else if (event instanceof UpdateRowsEventData e && tables.containsKey(e.getTableId())) {
      return e.getRows().size();
    } else if (event instanceof DeleteRowsEventData e && tables.containsKey(e.getTableId())) {
      return e.getRows().size();
    }
    return 0;
  }

  /** The library has no filter for tables, so each of its three decoders of rows is given one. */
  private static EventDeserializer deserializer() {
    var events = new EventDeserializer();
    events.setEventDataDeserializer(
        EventType.EXT_WRITE_ROWS,
        new WriteRowsEventDataDeserializer(tables) {
          @Override
          protected Serializable[] deserializeRow(long id, BitSet columns, ByteArrayInputStream in)
              throws IOException {
            return skips(id, in) ? null : withJson(id, super.deserializeRow(id, columns, in));
          }
        }.setMayContainExtraInformation(true));
    events.setEventDataDeserializer(
        EventType.EXT_UPDATE_ROWS,
        new UpdateRowsEventDataDeserializer(tables) {
          @Override
          protected Serializable[] deserializeRow(long id, BitSet columns, ByteArrayInputStream in)
              throws IOException {
            return skips(id, in) ? null : withJson(id, super.deserializeRow(id, columns, in));
          }
        }.setMayContainExtraInformation(true));
    events.setEventDataDeserializer(
        EventType.EXT_DELETE_ROWS,
        new DeleteRowsEventDataDeserializer(tables) {
          @Override
          protected Serializable[] deserializeRow(long id, BitSet columns, ByteArrayInputStream in)
              throws IOException {
            return skips(id, in) ? null : withJson(id, super.deserializeRow(id, columns, in));
          }
        }.setMayContainExtraInformation(true));
    // The cheapest forms, which its manual recommends too: numbers for times, bytes for text.
    events.setCompatibilityMode(
        CompatibilityMode.DATE_AND_TIME_AS_LONG_MICRO,
        CompatibilityMode.CHAR_AND_BINARY_AS_BYTE_ARRAY);
    return events;
  }

  /** Passes over the rest of the event, unless its table is captured. */
  private static boolean skips(long table, ByteArrayInputStream in) throws IOException {
    if (tables.containsKey(table)) {
      return false;
    }
    while (in.available() > 0) {
      in.read(skipped, 0, Math.min(in.available(), skipped.length));
    }
    return true;
  }

  /** Makes text of the JSON values in a full row, which the library leaves in binary. */
  private static Serializable[] withJson(long table, Serializable[] row) throws IOException {
    byte[] types = tables.get(table).getColumnTypes();
    for (int i = 0; i < row.length; i++) {
      if (types[i] == (byte) ColumnType.JSON.getCode() && row[i] instanceof byte[] binary) {
        row[i] = JsonBinary.parseAsString(binary);
      }
    }
    return row;
  }
}
