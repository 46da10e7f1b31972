import com.mysql.cj.MysqlConnection;
import com.mysql.cj.Query;
import com.mysql.cj.interceptors.QueryInterceptor;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ServerSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.function.Supplier;

/** Flink CDC 3.5 sends SHOW MASTER STATUS. This has Connector/J send its name in MySQL 8.4. */
public class RenamedStatement implements QueryInterceptor {
  private MysqlConnection connection;

  @Override
  public QueryInterceptor init(MysqlConnection connection, Properties settings, Log log) {
    this.connection = connection;
    return this;
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T extends Resultset> T preProcess(Supplier<String> sql, Query query) {
    if (!"SHOW MASTER STATUS".equals(sql.get())
        || !connection.getSession().versionMeetsMinimum(8, 4, 0)) {
      return null;
    }
    try {
      return (T) ((Connection) connection).createStatement().executeQuery("SHOW BINARY LOG STATUS");
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  @Override
  public <T extends Resultset> T postProcess(
      Supplier<String> sql, Query query, T result, ServerSession session) {
    return null;
  }

  @Override
  public boolean executeTopLevelOnly() {
    return true;
  }

  @Override
  public void destroy() {}
}
