package px.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.postgresql.jdbcurlresolver.PgPassParser;
import px.catalog.connect.ServerAddress;

/**
 * A PostgreSQL server and a login to it, as libpq writes them: a URL or keyword=value pairs, with
 * the PG* variables for what those leave out. Without a password, it looks in .pgpass.
 *
 * @param hosts one server, or the candidates for the primary
 * @param options libpq's other parameters, such as {@code sslmode}, under libpq's names
 */
public record ServerUrl(
    List<Address> hosts,
    String user,
    Optional<String> password,
    String database,
    Map<String, String> options)
    implements ServerAddress {

  private static final int DEFAULT_PORT = 5432;
  private static final Pattern URL =
      Pattern.compile(
          "postgres(?:ql)?://(?:(?<user>[^:/]*?)(?::(?<password>[^/]*))?@)?(?<hosts>[^/?@]*)"
              + "(?:/(?<dbname>[^?@]*))?(?:\\?(?<query>.*))?",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern PAIR =
      Pattern.compile(
          "\\s*+(\\w++)\\s*+=\\s*+(?:'((?:[^'\\\\]++|\\\\.)*+)'|((?:[^\\s'\\\\]++|\\\\.)*+))\\s*+");

  /** libpq's parameters: the variable that sets each, and pgjdbc's name for it. */
  private static final Map<String, Parameter> PARAMETERS =
      Map.ofEntries(
          parameter("host", "PGHOST", ""),
          parameter("port", "PGPORT", ""),
          parameter("user", "PGUSER", ""),
          parameter("password", "PGPASSWORD", ""),
          parameter("dbname", "PGDATABASE", ""),
          parameter("target_session_attrs", "", ""),
          parameter("application_name", "", ""),
          parameter("sslmode", "PGSSLMODE", "sslmode"),
          parameter("sslrootcert", "PGSSLROOTCERT", "sslrootcert"),
          parameter("sslcert", "PGSSLCERT", "sslcert"),
          parameter("sslkey", "PGSSLKEY", "sslkey"),
          parameter("channel_binding", "PGCHANNELBINDING", "channelBinding"),
          parameter("gssencmode", "PGGSSENCMODE", "gssEncMode"),
          parameter("connect_timeout", "PGCONNECT_TIMEOUT", "connectTimeout"));

  private record Parameter(String variable, String jdbcName) {}

  public ServerUrl {
    hosts = List.copyOf(hosts);
    options = Map.copyOf(options);
  }

  private static Map.Entry<String, Parameter> parameter(String name, String variable, String jdbc) {
    return Map.entry(name, new Parameter(variable, jdbc));
  }

  public static ServerUrl parse(String text) {
    return parse(text, System.getenv(), System.getProperty("user.name"));
  }

  /** Reads a URL under the given variables. No error quotes the text: it may hold a password. */
  public static ServerUrl parse(String text, Map<String, String> environment, String defaultUser) {
    Map<String, String> given = text.contains("://") ? ofUrl(text.strip()) : ofPairs(text);
    given.values().removeIf(String::isEmpty);
    for (String name : given.keySet()) {
      if (!PARAMETERS.containsKey(name)) {
        throw new ConfigException("connection parameter \"%s\" is not supported".formatted(name));
      }
    }
    PARAMETERS.forEach((name, parameter) ->
        given.computeIfAbsent(name, _ -> environment.get(parameter.variable())));
    given.values().removeIf(String::isEmpty);
    var options = new HashMap<>(given);
    options.keySet().removeAll(List.of("host", "port", "user", "password", "dbname"));
    return new ServerUrl(
        addresses(given.getOrDefault("host", ""), given.getOrDefault("port", "")),
        given.getOrDefault("user", defaultUser),
        Optional.ofNullable(given.get("password")),
        given.getOrDefault("dbname", "postgres"),
        options);
  }

  private static Map<String, String> ofUrl(String text) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw invalid();
    }
    var given = new HashMap<String, String>();
    for (String part : List.of("user", "password", "dbname")) {
      given.computeIfAbsent(part, _ -> url.group(part) == null ? null : decode(url.group(part)));
    }
    given.put("host", decode(url.group("hosts")));
    String query = Optional.ofNullable(url.group("query")).orElse("");
    for (String pair : Splitter.on('&').omitEmptyStrings().split(query)) {
      int equals = pair.indexOf('=');
      if (equals < 0) {
        throw invalid();
      }
      given.put(decode(pair.substring(0, equals)), decode(pair.substring(equals + 1)));
    }
    return given;
  }

  private static Map<String, String> ofPairs(String text) {
    var given = new HashMap<String, String>();
    Matcher pair = PAIR.matcher(text);
    for (int at = 0; at < text.length(); at = pair.end()) {
      if (!pair.region(at, text.length()).lookingAt()) {
        throw invalid();
      }
      String value = pair.group(pair.group(2) != null ? 2 : 3);
      given.put(pair.group(1), value.replaceAll("\\\\(.)", "$1"));
    }
    return given;
  }

  private static List<Address> addresses(String hostList, String portList) {
    List<String> hosts = Splitter.on(',').trimResults().splitToList(hostList);
    List<String> ports = Splitter.on(',').trimResults().splitToList(portList);
    if (ports.size() > 1 && ports.size() != hosts.size()) {
      throw new ConfigException(
          "could not match %d port numbers to %d hosts".formatted(ports.size(), hosts.size()));
    }
    var addresses = new ArrayList<Address>();
    for (int i = 0; i < hosts.size(); i++) {
      if (hosts.get(i).startsWith("/")) {
        throw new ConfigException("px connects over TCP: name a host, not a socket's folder");
      }
      int port = Address.parse(":" + ports.get(i % ports.size()), DEFAULT_PORT).port();
      Address address = Address.parse(hosts.get(i), port);
      addresses.add(address.host().isEmpty() ? new Address("localhost", address.port()) : address);
    }
    return addresses;
  }

  private static ConfigException invalid() {
    return new ConfigException(
        "invalid connection URL; write postgresql://user@host:port/database,"
            + " with special characters percent-encoded");
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException _) {
      throw invalid();
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** The same servers under another login. */
  public ServerUrl as(String role, Optional<String> rolePassword) {
    return new ServerUrl(hosts, role, rolePassword, database, options);
  }

  /** The same login to one other server. */
  public ServerUrl at(Address server) {
    return new ServerUrl(List.of(server), user, password, database, options);
  }

  /** The same login to another database. */
  public ServerUrl in(String databaseName) {
    return new ServerUrl(hosts, user, password, databaseName, options);
  }

  /** libpq's {@code sslmode}: disable, allow, prefer, require, verify-ca or verify-full. */
  public String sslMode() {
    return options.getOrDefault("sslmode", "prefer");
  }

  @Override
  public String jdbcUrl(String databaseName) {
    return "jdbc:postgresql://%s/%s%s"
        .formatted(
            hostList(), encode(databaseName), hosts.size() > 1 ? "?targetServerType=primary" : "");
  }

  @Override
  public Properties jdbcProperties() {
    var properties = new Properties();
    properties.setProperty("user", user);
    password.or(this::fromPgpass).ifPresent(text -> properties.setProperty("password", text));
    PARAMETERS.forEach((name, parameter) -> {
      if (!parameter.jdbcName().isEmpty() && options.containsKey(name)) {
        properties.setProperty(parameter.jdbcName(), options.get(name));
      }
    });
    return properties;
  }

  /** The driver would look for all the hosts at once, which matches no line that names one. */
  private Optional<String> fromPgpass() {
    return hosts.stream()
        .map(at -> PgPassParser.getPassword(at.host(), String.valueOf(at.port()), database, user))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** The URL with its password, for a file that only its owner can read. */
  public String withPassword() {
    return format(password.map(text -> ":" + encode(text)).orElse(""));
  }

  /** The URL without its password. */
  @Override
  public String toString() {
    return format("");
  }

  private String format(String secret) {
    String query =
        new TreeMap<>(options)
            .entrySet().stream()
                .map(option -> option.getKey() + "=" + encode(option.getValue()))
                .collect(Collectors.joining("&"));
    return "postgresql://%s%s@%s/%s%s"
        .formatted(
            encode(user), secret, hostList(), encode(database), query.isEmpty() ? "" : "?" + query);
  }

  private String hostList() {
    return hosts.stream().map(Address::toString).collect(Collectors.joining(","));
  }
}
