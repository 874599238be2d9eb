package px.server.route;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.server.control.ServerSettings;
import px.server.session.Glance.Trait;
import px.server.session.Statement;
import px.server.session.Turn;
import px.server.settings.PxSettings;
import px.server.settings.Setting;

/**
 * A session's px settings as they were last read from its backend, so that a statement can be
 * relayed without asking. They go stale with any statement that may change them, and with time,
 * since a reload or a function can change them unseen. Only relaying relies on them: every PX query
 * reads them afresh.
 */
final class KnownSettings {
  private static final long LIFETIME_NANOS = Duration.ofSeconds(1).toNanos();

  /** One row for each setting. */
  static final String QUERY = query(Setting.OF_SESSION.stream().map(Setting::placeholder).toList());

  private final ServerSettings server;
  private PxSettings values;
  private int hash;
  private long readAt;
  private boolean stale = true;

  /** A change in this transaction, which its end or a rollback may undo. */
  private boolean provisional;

  private volatile Duration lockTimeout;
  private Duration lockTimeoutAtLogin;
  private @Nullable Duration lockTimeoutAfterTransaction;

  KnownSettings(ServerSettings server) {
    this.server = server;
    this.values = server.current();
    this.lockTimeout = values.waitLockTimeout();
    this.lockTimeoutAtLogin = lockTimeout;
  }

  static String query(List<String> names) {
    return "SELECT pg_catalog.current_setting(pg_catalog.unnest('{%s}'::pg_catalog.text[]), true)"
        .formatted(names.stream().collect(joining(",")));
  }

  PxSettings values() {
    return values;
  }

  int hash() {
    return hash;
  }

  boolean isFresh() {
    return !stale && System.nanoTime() - readAt < LIFETIME_NANOS;
  }

  /** Whether the session itself may have changed them since they were read. */
  boolean mayHaveChanged() {
    return stale;
  }

  /** The session's polar_px_wait_lock_timeout, for when it waits behind a PX query. Any thread. */
  Duration lockTimeout() {
    return lockTimeout;
  }

  void readAtLogin(Turn turn) {
    read(turn);
    lockTimeoutAtLogin = lockTimeout;
  }

  /** A SELECT takes the transaction's snapshot, so read only before a statement that would too. */
  void read(Turn turn) {
    accept(Helpers.run(turn, QUERY).rows());
  }

  /** Takes the rows of a query that begins as {@link #QUERY} does. */
  void accept(List<List<@Nullable String>> rows) {
    values =
        server
            .current()
            .withPlaceholders(setting -> rows.get(Setting.OF_SESSION.indexOf(setting)).getFirst());
    hash = values.hashCode();
    lockTimeout = values.waitLockTimeout();
    readAt = System.nanoTime();
    stale = false;
  }

  /** Reads the one setting that a statement other than a query depends on. It has just been set. */
  void readLockTimeout(Turn turn, boolean local) {
    Setting setting = Setting.WAIT_LOCK_TIMEOUT;
    String stored = Helpers.run(turn, "SHOW " + setting.placeholder()).column(0).getFirst();
    lockTimeoutAfterTransaction =
        local ? Objects.requireNonNullElse(lockTimeoutAfterTransaction, lockTimeout) : null;
    lockTimeout = server.current().withStored(setting, stored).waitLockTimeout();
  }

  /** The statement runs on the backend. */
  void note(Statement statement) {
    if (statement.has(Trait.SETS) || statement.command() != null) {
      provisional = true;
      stale = true;
    } else if (provisional && statement.has(Trait.TRANSACTION)) {
      stale = true;
    }
    if (statement.has(Trait.RESET_ALL)) {
      lockTimeout = lockTimeoutAtLogin;
    }
  }

  void transactionEnded() {
    stale |= provisional;
    provisional = false;
    if (lockTimeoutAfterTransaction != null) {
      lockTimeout = lockTimeoutAfterTransaction;
      lockTimeoutAfterTransaction = null;
    }
  }
}
