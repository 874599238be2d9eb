package px.catalog.connect;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Where a PostgreSQL server is and how to log in to it, as a libpq URL says.
 *
 * @param hosts tried in order
 * @param database the one to connect to when any will do
 * @param password when absent, the password file is asked
 * @param options libpq's other parameters, such as {@code sslmode}
 */
public record ServerAddress(
    List<Host> hosts,
    String database,
    String user,
    @Nullable String password,
    Map<String, String> options) {

  /** One TCP endpoint. */
  public record Host(String name, int port) {
    @Override
    public String toString() {
      return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }
  }

  public ServerAddress {
    hosts = List.copyOf(hosts);
    options = Map.copyOf(options);
  }

  /**
   * Reads {@code postgresql://user:password@host:port,host:port/database?name=value} or {@code
   * host=h port=p}, and fills the gaps from the PG* variables.
   *
   * @throws IllegalArgumentException with a message that never quotes the password
   */
  public static ServerAddress parse(String url) {
    return parse(url, System.getenv());
  }

  public static ServerAddress parse(String url, Map<String, String> environment) {
    return ConnectionString.parse(url, environment);
  }

  public static ServerAddress of(String host, int port, String user, @Nullable String password) {
    return new ServerAddress(List.of(new Host(host, port)), "postgres", user, password, Map.of());
  }

  public ServerAddress withLogin(String role, @Nullable String rolePassword) {
    return new ServerAddress(hosts, database, role, rolePassword, options);
  }

  public ServerAddress withDatabase(String name) {
    return new ServerAddress(hosts, name, user, password, options);
  }

  public ServerAddress withHost(Host host) {
    return new ServerAddress(List.of(host), database, user, password, options);
  }

  /**
   * Opens a connection outside any pool, with the server's own settings, to the first host that
   * answers.
   */
  public Connection connect() throws SQLException {
    return connect(Map.of());
  }

  /** Like {@link #connect()}, with more of pgjdbc's properties. */
  public Connection connect(Map<String, String> driverProperties) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("user", user);
    properties.setProperty("ApplicationName", "px");
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("connectTimeout", "5");
    properties.setProperty("loginTimeout", "10");
    properties.setProperty("hostRecheckSeconds", "0");
    properties.setProperty("assumeMinServerVersion", "15");
    properties.setProperty("logServerErrorDetail", "false");
    options.forEach(
        (name, value) -> properties.setProperty(ConnectionString.driverName(name), value));
    if (password != null) {
      properties.setProperty("password", password);
    }
    properties.putAll(driverProperties);
    String url =
        "jdbc:postgresql://"
            + hostList()
            + "/"
            + URLEncoder.encode(database, StandardCharsets.UTF_8);
    return requireNonNull(new org.postgresql.Driver().connect(url, properties));
  }

  /** The URL without its password, fit for logs. */
  @Override
  public String toString() {
    return "postgresql://" + user + "@" + hostList() + "/" + database;
  }

  private String hostList() {
    return hosts.stream().map(Host::toString).collect(joining(","));
  }
}
