import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The one run that this process makes: its arguments, its count of rows and its clocks. */
final class Trial {
  /** How long after the last expected row any further ones still show in the count. */
  private static final Duration LINGER = Duration.ofMillis(200);

  /** A peer that has delivered rows, and then none for this long, has lost the others. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  interface Work {
    void run() throws Exception;
  }

  private record Clocks(long wall, long cpu) {
    static Clocks now() {
      var cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
      return new Clocks(System.nanoTime(), cpu.toNanos());
    }
  }

  private static final Map<String, String> keys = new HashMap<>();
  private static final AtomicLong rows = new AtomicLong();
  private static final CountDownLatch over = new CountDownLatch(1);
  private static long expected = Long.MAX_VALUE;
  private static volatile Clocks first;
  private static volatile Clocks last;

  /** Takes `WORK key=value...`, and returns WORK, which must be among `works`. */
  static String parse(String[] arguments, String... works) {
    if (arguments.length == 0 || !List.of(works).contains(arguments[0])) {
      throw new IllegalArgumentException("usage: run " + String.join("|", works) + " key=value...");
    }
    for (int i = 1; i < arguments.length; i++) {
      String[] pair = arguments[i].split("=", 2);
      keys.put(pair[0], pair[1]);
    }
    // Loads the classes behind the clocks ahead of the first row.
    Clocks.now();
    return arguments[0];
  }

  static String text(String key) {
    if (!keys.containsKey(key)) {
      throw new IllegalArgumentException("the key '" + key + "' is missing");
    }
    return keys.get(key);
  }

  static String text(String key, String otherwise) {
    return keys.getOrDefault(key, otherwise);
  }

  static long number(String key) {
    return Long.parseLong(text(key));
  }

  /** The mode of TLS, as Connector/J spells it. Like tailrace's, it checks no certificate. */
  static String sslMode() {
    return number("tls") == 1 ? "REQUIRED" : "DISABLED";
  }

  /** The JDBC URL of the source if `side` is empty, or of the target if it is `target-`. */
  static String url(String side) {
    return "jdbc:mysql://%s:%s/%s?allowPublicKeyRetrieval=true&sslMode=%s"
        .formatted(text("host"), text(side + "port"), text("database"), sslMode());
  }

  static Connection connect(String side, String options) throws SQLException {
    return DriverManager.getConnection(
        url(side) + options, text(side + "user"), text(side + "password"));
  }

  /** Counts rows that were delivered, on any thread. The first start the clocks. */
  static void count(long more) {
    if (more == 0) {
      return;
    }
    long total = rows.addAndGet(more);
    if (total == more) {
      first = Clocks.now();
    }
    if (total >= expected && total - more < expected) {
      last = Clocks.now();
      over.countDown();
    }
  }

  /** Runs `work` until it has counted `wanted` rows, returns or stalls. Then ends the process. */
  static void measure(long wanted, Work work) throws InterruptedException {
    expected = wanted;
    new Thread(
            () -> {
              try {
                work.run();
              } catch (Throwable error) {
                fail(error);
              }
              over.countDown();
            })
        .start();
    long seen = 0;
    while (!over.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        && (seen == 0 || rows.get() > seen)) {
      seen = rows.get();
    }
    Thread.sleep(LINGER.toMillis());
    report();
  }

  /** Prints the result and ends the process, without waiting for the peer to shut down. */
  static void report() {
    Clocks to = last == null ? Clocks.now() : last;
    Clocks from = first == null ? to : first;
    System.out.printf(
        Locale.ROOT,
        "rows=%d seconds=%.6f cpu=%.6f%n",
        rows.get(),
        (to.wall - from.wall) / 1e9,
        (to.cpu - from.cpu) / 1e9);
    System.out.flush();
    Runtime.getRuntime().halt(0);
  }

  static void fail(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }
}
