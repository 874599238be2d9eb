package px.server.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.server.config.ConfigException;
import px.server.wire.Startup.Login;

/**
 * Who may connect from where, in the syntax of pg_hba.conf. The primary sees only px's address, so
 * its own rules cannot tell clients apart. A client must pass these and then the primary's.
 */
public final class HostRules {
  /** The least proof that a client must give, whatever the primary asks for. */
  public enum Method {
    TRUST,
    PASSWORD,
    MD5,
    SCRAM_SHA_256,
    REJECT
  }

  /** The rules when there is no file: the primary alone decides, for clients on this host. */
  public static final HostRules LOOPBACK =
      parse(
          "", "host all,replication all 127.0.0.0/8 trust\nhost all,replication all ::1/128 trust");

  private record Attempt(Login login, InetAddress address, boolean tls) {}

  private record Rule(Predicate<Attempt> matches, Method method) {}

  /** Patterns in a class of their own, so that they exist before {@link #LOOPBACK} is parsed. */
  private static final class Syntax {
    static final String ITEM = "(?:\"[^\"]*\"|[^\\s,\"#])+";
    static final Pattern NAME = Pattern.compile(ITEM);
    static final Pattern FIELD = Pattern.compile("#.*|" + ITEM + "(?:,\\s*" + ITEM + ")*");
  }

  private final List<Rule> rules;

  private HostRules(List<Rule> rules) {
    this.rules = rules;
  }

  public static HostRules read(Path file) {
    try {
      return parse(file.toString(), new String(Files.readAllBytes(file), UTF_8));
    } catch (IOException e) {
      throw new ConfigException("could not read \"%s\": %s".formatted(file, e.getMessage()), e);
    }
  }

  static HostRules parse(String source, String text) {
    var rules = new ArrayList<Rule>();
    List<String> lines = text.replace("\uFEFF", "").lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      int first = i + 1;
      var line = new StringBuilder(lines.get(i));
      while (lines.get(i).endsWith("\\") && i + 1 < lines.size()) {
        line.deleteCharAt(line.length() - 1).append(lines.get(++i));
      }
      var fields = new ArrayDeque<String>();
      Syntax.FIELD
          .matcher(line)
          .results()
          .map(MatchResult::group)
          .filter(field -> !field.startsWith("#"))
          .forEach(fields::add);
      try {
        // px has no Unix socket, so a "local" line can match nobody.
        if (!fields.isEmpty() && !Ascii.equalsIgnoreCase(fields.getFirst(), "local")) {
          rules.add(rule(fields));
        }
      } catch (IllegalArgumentException e) {
        throw new ConfigException("%s, line %d: %s".formatted(source, first, e.getMessage()), e);
      }
    }
    return new HostRules(rules);
  }

  /** The method of the first rule that matches. A remote client always needs a password. */
  public Method admit(Login login, InetAddress address, boolean tls) {
    var attempt = new Attempt(login, address, tls);
    String who =
        "host \"%s\", user \"%s\", database \"%s\", %s"
            .formatted(
                InetAddresses.toAddrString(address),
                login.user(),
                login.database(),
                tls ? "SSL encryption" : "no encryption");
    Method method =
        rules.stream()
            .filter(rule -> rule.matches().test(attempt))
            .findFirst()
            .orElseThrow(() -> refusal("no entry in px's host rules for " + who))
            .method();
    if (method == Method.REJECT) {
      throw refusal("px's host rules reject connection for " + who);
    }
    return method == Method.TRUST && !address.isLoopbackAddress() ? Method.PASSWORD : method;
  }

  static SqlError refusal(String message) {
    return new SqlError(SqlState.INVALID_AUTHORIZATION_SPECIFICATION, message);
  }

  private static Rule rule(Deque<String> fields) {
    Predicate<Attempt> matches =
        connectionType(next(fields, "connection type"))
            .and(anyOf(next(fields, "database"), true))
            .and(anyOf(next(fields, "role"), false))
            .and(network(fields));
    Method method = method(next(fields, "authentication method"));
    if (!fields.isEmpty()) {
      throw new IllegalArgumentException(
          "authentication option \"%s\" is not supported".formatted(fields.getFirst()));
    }
    return new Rule(matches, method);
  }

  private static String next(Deque<String> fields, String what) {
    if (fields.isEmpty()) {
      throw new IllegalArgumentException("end of line before " + what);
    }
    return fields.removeFirst();
  }

  private static Predicate<Attempt> connectionType(String type) {
    return switch (Ascii.toLowerCase(type)) {
      case "host", "hostnogssenc" -> _ -> true;
      case "hostssl" -> Attempt::tls;
      case "hostnossl" -> attempt -> !attempt.tls();
      case "hostgssenc" -> _ -> false;
      default ->
          throw new IllegalArgumentException("invalid connection type \"%s\"".formatted(type));
    };
  }

  private static Predicate<Attempt> anyOf(String list, boolean databases) {
    List<Predicate<Login>> items =
        Syntax.NAME
            .matcher(list)
            .results()
            .map(item -> databases ? database(item.group()) : role(item.group()))
            .toList();
    return attempt -> items.stream().anyMatch(item -> item.test(attempt.login()));
  }

  private static Predicate<Login> database(String item) {
    if (item.equals("replication")) {
      return Login::physicalReplication;
    }
    Predicate<String> name = name(item);
    return login ->
        !login.physicalReplication()
            && (item.equals("sameuser")
                ? login.database().equals(login.user())
                : name.test(login.database()));
  }

  private static Predicate<Login> role(String item) {
    Predicate<String> name = name(item);
    return login -> name.test(login.user());
  }

  private static Predicate<String> name(String item) {
    if (item.matches("([+@]|\"?/).*|samerole|samegroup")) {
      throw new IllegalArgumentException(
          "\"%s\" is not supported: list the names themselves".formatted(item));
    }
    return item.equals("all") ? _ -> true : item.replace("\"", "")::equals;
  }

  private static Predicate<Attempt> network(Deque<String> fields) {
    String text = next(fields, "address");
    if (text.equals("all")) {
      return _ -> true;
    }
    int slash = text.indexOf('/');
    InetAddress base = address(slash < 0 ? text : text.substring(0, slash));
    Integer bits =
        slash < 0
            ? Integer.valueOf(prefixLength(address(next(fields, "netmask"))))
            : Ints.tryParse(text.substring(slash + 1));
    if (bits == null || bits < 0 || bits > base.getAddress().length * Byte.SIZE) {
      throw new IllegalArgumentException("invalid mask in address \"%s\"".formatted(text));
    }
    var subnet = new IpSubnetFilterRule(base, bits, IpFilterRuleType.ACCEPT);
    return attempt ->
        attempt.address().getAddress().length == base.getAddress().length
            && subnet.matches(new InetSocketAddress(attempt.address(), 0));
  }

  /** The number of leading ones, or -1 if other bits are set too. */
  private static int prefixLength(InetAddress mask) {
    var bits = new BigInteger(1, mask.getAddress());
    int ones = bits.bitCount();
    return ones == 0 || bits.getLowestSetBit() + ones == mask.getAddress().length * Byte.SIZE
        ? ones
        : -1;
  }

  private static InetAddress address(String text) {
    if (!InetAddresses.isInetAddress(text)) {
      throw new IllegalArgumentException(
          "invalid address \"%s\": write a range such as 10.0.0.0/8, or all".formatted(text));
    }
    return InetAddresses.forString(text);
  }

  private static Method method(String text) {
    return switch (Ascii.toLowerCase(text)) {
      case "trust" -> Method.TRUST;
      case "password" -> Method.PASSWORD;
      case "md5" -> Method.MD5;
      case "scram-sha-256" -> Method.SCRAM_SHA_256;
      case "reject" -> Method.REJECT;
      default ->
          throw new IllegalArgumentException(
              "invalid authentication method \"%s\": px takes scram-sha-256, md5, password, trust and reject"
                  .formatted(text));
    };
  }
}
