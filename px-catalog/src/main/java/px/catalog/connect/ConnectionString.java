package px.catalog.connect;

import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.ServerAddress.Host;

/** Reads libpq's two spellings of a connection string. */
final class ConnectionString {
  private static final Pattern URL =
      Pattern.compile(
          "postgres(?:ql)?://(?:([^:@/]*)(?::([^/]*))?@)?([^/?@]*)(?:/([^?@]*))?(?:\\?(.*))?");
  private static final Pattern HOST = Pattern.compile("(?:\\[([^]]*)]|([^:]*))(?::(.*))?");
  private static final Pattern PAIR =
      Pattern.compile(
          "\\s*(\\w+)\\s*=\\s*(?:'((?:[^'\\\\]|\\\\.)*+)'|((?:[^\\s\\\\]|\\\\.)*+))\\s*");

  private static final Map<String, String> VARIABLES =
      Map.ofEntries(
          Map.entry("host", "PGHOST"),
          Map.entry("port", "PGPORT"),
          Map.entry("dbname", "PGDATABASE"),
          Map.entry("user", "PGUSER"),
          Map.entry("password", "PGPASSWORD"),
          Map.entry("sslmode", "PGSSLMODE"),
          Map.entry("sslrootcert", "PGSSLROOTCERT"),
          Map.entry("sslcert", "PGSSLCERT"),
          Map.entry("sslkey", "PGSSLKEY"),
          Map.entry("channel_binding", "PGCHANNELBINDING"),
          Map.entry("connect_timeout", "PGCONNECT_TIMEOUT"));

  /** px chooses these for itself, connection by connection. */
  private static final Set<String> IGNORED =
      Set.of("target_session_attrs", "application_name", "options");

  private ConnectionString() {}

  static ServerAddress parse(String text, Map<String, String> environment) {
    Map<String, String> values =
        text.contains("://") ? readUrl(text.strip()) : readPairs(text.strip());
    values.values().removeIf(String::isEmpty);
    values.keySet().removeAll(IGNORED);
    for (String name : values.keySet()) {
      if (!VARIABLES.containsKey(name) && !name.equals("sslpassword")) {
        throw new IllegalArgumentException(
            "connection option \"%s\" is not supported".formatted(name));
      }
    }
    VARIABLES.forEach(
        (name, variable) -> {
          String value = environment.getOrDefault(variable, "");
          if (!value.isEmpty()) {
            values.putIfAbsent(name, value);
          }
        });
    List<Host> hosts = hosts(values.getOrDefault("host", ""), values.getOrDefault("port", ""));
    String user = values.getOrDefault("user", System.getProperty("user.name"));
    String database = values.getOrDefault("dbname", "postgres");
    String password = values.get("password");
    values.keySet().removeAll(Set.of("host", "port", "user", "dbname", "password"));
    return new ServerAddress(hosts, database, user, password, values);
  }

  /** pgjdbc's name for one of libpq's parameters. */
  static String driverName(String option) {
    return switch (option) {
      case "channel_binding" -> "channelBinding";
      case "connect_timeout" -> "connectTimeout";
      default -> option;
    };
  }

  private static Map<String, String> readUrl(String text) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw malformed();
    }
    Map<String, String> values = new HashMap<>();
    values.put("user", decode(url.group(1)));
    values.put("password", decode(url.group(2)));
    values.put("dbname", decode(url.group(4)));
    List<String> names = new ArrayList<>();
    List<String> ports = new ArrayList<>();
    for (String endpoint : Splitter.on(',').split(url.group(3))) {
      Matcher host = HOST.matcher(endpoint);
      if (!host.matches()) {
        throw malformed();
      }
      names.add(decode(host.group(1) != null ? host.group(1) : host.group(2)));
      ports.add(decode(host.group(3)));
    }
    values.put("host", String.join(",", names));
    values.put("port", String.join(",", ports));
    for (String pair :
        Splitter.on('&').omitEmptyStrings().split(Objects.toString(url.group(5), ""))) {
      int equals = pair.indexOf('=');
      if (equals < 0) {
        throw malformed();
      }
      values.put(decode(pair.substring(0, equals)), decode(pair.substring(equals + 1)));
    }
    return values;
  }

  private static Map<String, String> readPairs(String text) {
    Map<String, String> values = new HashMap<>();
    Matcher pair = PAIR.matcher(text);
    for (int at = 0; at < text.length(); at = pair.end()) {
      if (!pair.region(at, text.length()).lookingAt()) {
        throw malformed();
      }
      String value = pair.group(2) != null ? pair.group(2) : pair.group(3);
      values.put(pair.group(1), value.replaceAll("\\\\(.)", "$1"));
    }
    return values;
  }

  private static List<Host> hosts(String nameList, String portList) {
    List<String> names = Splitter.on(',').trimResults().splitToList(nameList);
    List<String> ports = Splitter.on(',').trimResults().splitToList(portList);
    if (ports.size() != 1 && ports.size() != names.size()) {
      throw new IllegalArgumentException(
          "could not match %d port numbers to %d hosts".formatted(ports.size(), names.size()));
    }
    List<Host> hosts = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      if (name.startsWith("/") || name.startsWith("@")) {
        throw new IllegalArgumentException(
            "px cannot connect through the Unix socket in \"%s\"; give a host name, such as localhost"
                .formatted(name));
      }
      hosts.add(
          new Host(
              name.isEmpty() ? "localhost" : name, port(ports.get(ports.size() == 1 ? 0 : i))));
    }
    return hosts;
  }

  private static int port(String text) {
    int port = text.isEmpty() ? 5432 : text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
    if (port < 1 || port > 65535) {
      // Not quoted: with an unescaped slash, the start of a password lands here.
      throw new IllegalArgumentException(
          "the port in a connection URL must be a number from 1 to 65535");
    }
    return port;
  }

  private static String decode(@Nullable String text) {
    if (text == null) {
      return "";
    }
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException _) {
      throw new IllegalArgumentException(
          "invalid percent-encoded token in a connection URL; write % as %25");
    }
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException(
        "malformed connection URL; expected postgresql://user:password@host:port/database");
  }
}
