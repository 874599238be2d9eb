package px.server.control;

import static px.catalog.connect.Sql.literal;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.parser.command.ControlStatement.Level;
import px.server.node.Message;
import px.server.node.Node;
import px.server.node.NodeRegistry;
import px.server.session.ClientSession;
import px.server.settings.PxSettings;
import px.server.settings.Setting;
import px.server.settings.SettingNames;
import px.server.settings.ValueType;

/** Reads a session's settings, and decides which values it may give them. */
record SettingValues(ServerSettings server, NodeRegistry nodes) {
  private static final String READ_PLACEHOLDERS =
      Setting.OF_SESSION.stream()
          .map(s -> "pg_catalog.current_setting(" + literal(s.placeholder()) + ", true)")
          .collect(Collectors.joining(", ", "SELECT ", ""));

  /** The values beneath every session's. Where workers differ, the smallest stands for all. */
  PxSettings serverWide() {
    return server
        .current()
        .with(Setting.CACHE_SIZE, smallest(Message.Limits::cacheBytes))
        .with(Setting.QUERY_MEMORY, smallest(Message.Limits::queryMemoryBytes));
  }

  private String smallest(ToLongFunction<Message.Limits> bytes) {
    long least = nodes.nodes().stream().map(Node::limits).mapToLong(bytes).min().orElse(0);
    return Math.min(least / 1024, Integer.MAX_VALUE) + "kB";
  }

  /** The values that a query in this session would run under. */
  PxSettings effective(ClientSession session) {
    List<@Nullable String> stored = session.query(READ_PLACEHOLDERS).getFirst();
    PxSettings settings =
        serverWide().withPlaceholders(s -> stored.get(Setting.OF_SESSION.indexOf(s)));
    return capped(settings, session);
  }

  /** The text that SHOW prints for one setting. */
  String show(Setting setting, ClientSession session) {
    if (!Setting.OF_SESSION.contains(setting)) {
      server.refresh();
      return serverWide().show(setting);
    }
    if (!session.inTransactionBlock()) {
      return effective(session).show(setting);
    }
    // A SELECT would take the transaction's snapshot. SHOW does not, but fails on a placeholder
    // that the session has never heard of; a RESET that is rolled back introduces it and changes
    // nothing.
    session.query("SAVEPOINT px_show");
    session.query("RESET " + setting.placeholder());
    session.query("ROLLBACK TO px_show");
    session.query("RELEASE px_show");
    String stored = session.query("SHOW " + setting.placeholder()).getFirst().getFirst();
    return capped(server.current().withStored(setting, stored), session).show(setting);
  }

  private PxSettings capped(PxSettings settings, ClientSession session) {
    PxSettings capped = server.capped(settings, session.user(), session.database());
    return capped.equals(settings) || isSuperuser(session) ? settings : capped;
  }

  private static boolean isSuperuser(ClientSession session) {
    return "on".equals(session.query("SHOW is_superuser").getFirst().getFirst());
  }

  static void checkLevel(Setting setting, Level level) {
    if (level == Level.SYSTEM) {
      SettingNames.checkSettableOnServer(setting);
    } else {
      SettingNames.checkSettableInSession(setting);
    }
  }

  /** The text for the placeholder. Throws unless the value is valid at this level. */
  String check(Setting setting, String value, Level level) {
    checkLevel(setting, level);
    String stored = setting.toStored(value);
    if (setting == Setting.NODES) {
      List<String> known = nodes.names();
      for (String node : ValueType.Names.split(value)) {
        if (!known.contains(node)) {
          throw ValueType.invalid(setting.sqlName(), value)
              .withDetail("Node \"%s\" does not exist.".formatted(node))
              .withHint("Available nodes: " + String.join(", ", known) + ".");
        }
      }
    }
    return stored;
  }

  /** As {@link #check}, for a value that a session wants for itself. */
  String checkInSession(Setting setting, String value, ClientSession session) {
    String stored = check(setting, value, Level.SESSION);
    if (setting.scope() == Setting.Scope.CAPPED) {
      PxSettings wanted = PxSettings.DEFAULTS.with(setting, value);
      PxSettings allowed = capped(wanted, session);
      if (!allowed.equals(wanted)) {
        throw new SqlError(
                SqlState.INSUFFICIENT_PRIVILEGE,
                "permission denied to set parameter \"%s\"".formatted(setting.sqlName()))
            .withDetail("Only a superuser may raise it above " + allowed.show(setting) + ".");
      }
    }
    return stored;
  }

  /** Gives a placeholder a value until the end of the client's transaction. */
  static void setLocally(ClientSession session, String placeholder, String value) {
    session.query("SELECT pg_catalog.set_config($1, $2, true) IS NULL", placeholder, value);
  }
}
