package px.catalog.connect;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.postgresql.core.BaseConnection;

/** A PostgreSQL server and a login to it. Its {@code toString} never shows the password. */
public interface ServerAddress {
  /** The database to connect to when any will do. */
  String database();

  /** pgjdbc's URL for a database; of several hosts it picks the writable one. */
  String jdbcUrl(String databaseName);

  /** The login and options under pgjdbc's names, in a fresh copy. */
  Properties jdbcProperties();

  /**
   * Opens a connection outside any pool, with the server's own settings and more of pgjdbc's
   * properties.
   */
  default Connection connect(String databaseName, Map<String, String> driverProperties)
      throws SQLException {
    return open(jdbcUrl(databaseName), driverProperties);
  }

  /** As {@link #connect}, to the very host that another connection reached. */
  default Connection connectBeside(Connection other, Map<String, String> driverProperties)
      throws SQLException {
    String host = other.unwrap(BaseConnection.class).getQueryExecutor().getHostSpec().toString();
    return open("jdbc:postgresql://" + host + "/", driverProperties);
  }

  private Connection open(String url, Map<String, String> driverProperties) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", "px");
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("connectTimeout", "5");
    properties.setProperty("loginTimeout", "10");
    properties.setProperty("hostRecheckSeconds", "0");
    properties.setProperty("assumeMinServerVersion", "15");
    properties.setProperty("logServerErrorDetail", "false");
    properties.putAll(jdbcProperties());
    properties.putAll(driverProperties);
    return requireNonNull(new org.postgresql.Driver().connect(url, properties));
  }
}
