import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.util.stream.Collectors.joining;

import io.debezium.engine.ChangeEvent;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Writes Debezium's events into the target's tables of the same names, which need a key. */
final class Upserter {
  private record Kind(String table, boolean deletes) {}

  private final Connection target;
  private final Map<Kind, PreparedStatement> statements = new HashMap<>();

  Upserter() throws SQLException {
    // Rewriting makes one statement of a batch, and the local state saves a query at each commit.
    target =
        Trial.connect(
            "target-",
            "&rewriteBatchedStatements=true&useLocalSessionState=true"
                + "&connectionTimeZone=GMT&forceConnectionTimeZoneToSession=true");
    target.setAutoCommit(false);
  }

  /** Applies the events in order, in one transaction. */
  void apply(List<ChangeEvent<SourceRecord, SourceRecord>> events) {
    try {
      PreparedStatement pending = null;
      for (var event : events) {
        Struct change = (Struct) event.value().value();
        Struct after = change.getStruct("after");
        Struct row = after == null ? (Struct) event.value().key() : after;
        var statement =
            statement(new Kind(change.getStruct("source").getString("table"), after == null), row);
        if (pending != null && pending != statement) {
          pending.executeBatch();
        }
        for (Field field : row.schema().fields()) {
          statement.setObject(field.index() + 1, value(row, field));
        }
        statement.addBatch();
        pending = statement;
      }
      if (pending != null) {
        pending.executeBatch();
        target.commit();
      }
    } catch (SQLException error) {
      Trial.fail(error);
    }
  }

  private PreparedStatement statement(Kind kind, Struct row) throws SQLException {
    if (!statements.containsKey(kind)) {
      String sql =
          kind.deletes
              ? "DELETE FROM `%s` WHERE %s".formatted(kind.table, each(row, "`%s` = ?", " AND "))
              : "INSERT INTO `%s` (%s) VALUES (%s) ON DUPLICATE KEY UPDATE %s"
                  .formatted(
                      kind.table,
                      each(row, "`%s`", ", "),
                      each(row, "?", ", "),
                      each(row, "`%1$s` = VALUES(`%1$s`)", ", "));
      statements.put(kind, target.prepareStatement(sql));
    }
    return statements.get(kind);
  }

  private static String each(Struct row, String format, String separator) {
    return row.schema().fields().stream()
        .map(field -> format.formatted(field.name()))
        .collect(joining(separator));
  }

  private static Object value(Struct row, Field field) {
    Object value = row.getWithoutDefault(field.name());
    if (value == null || field.schema().name() == null) {
      return value instanceof ByteBuffer bytes ? bytes.array() : value;
    }
    return switch (field.schema().name()) {
      case "io.debezium.time.Date" -> LocalDate.ofEpochDay((Integer) value);
      case "io.debezium.time.MicroTime" -> LocalTime.MIDNIGHT.plus((Long) value, MICROS);
      case "io.debezium.time.Timestamp" -> inUtc(Instant.ofEpochMilli((Long) value));
      case "io.debezium.time.MicroTimestamp" -> inUtc(Instant.EPOCH.plus((Long) value, MICROS));
      case "io.debezium.time.ZonedTimestamp" -> inUtc(Instant.parse((String) value));
      default -> value;
    };
  }

  private static LocalDateTime inUtc(Instant instant) {
    return LocalDateTime.ofInstant(instant, UTC);
  }
}
