package px.server.route;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import px.server.session.SessionHandle;
import px.server.session.SessionState;
import px.server.session.Turn;
import px.server.settings.PxSettings;

/** What the statements of one session share. */
final class Client {
  private final SessionHandle session;
  private final Machinery machinery;
  private final KnownSettings settings;
  private @Nullable String exportedSnapshot;
  private long exportedIn;
  private OptionalInt rulesAtFirstPrepare = OptionalInt.empty();
  private boolean preparedHint;

  Client(SessionHandle session, Machinery machinery, KnownSettings settings) {
    this.session = session;
    this.machinery = machinery;
    this.settings = settings;
  }

  SessionHandle session() {
    return session;
  }

  SessionState state() {
    return session.state();
  }

  Machinery machinery() {
    return machinery;
  }

  KnownSettings settings() {
    return settings;
  }

  /** Holds an ordinary role to the administrators' worker limit. */
  PxSettings capped(PxSettings wanted, BackendSettings backend) {
    return backend.isOn("is_superuser")
        ? wanted
        : machinery.settings().capped(wanted, state().user(), state().database());
  }

  boolean hasExportedSnapshot() {
    return exportedSnapshot != null && exportedIn == state().transactionNumber();
  }

  /** The snapshot of a REPEATABLE READ transaction, which is exported at most once. */
  String exportSnapshot(Turn turn) {
    if (exportedSnapshot == null || !hasExportedSnapshot()) {
      exportedSnapshot =
          Helpers.run(turn, "SELECT pg_catalog.pg_export_snapshot()").column(0).getFirst();
      exportedIn = state().transactionNumber();
    }
    return exportedSnapshot;
  }

  /** The client has sent an SQL PREPARE. */
  void prepared(boolean withHint) {
    preparedHint |= withHint;
    if (rulesAtFirstPrepare.isEmpty()) {
      rulesAtFirstPrepare = OptionalInt.of(state().literalRules());
    }
  }

  /** Whether an EXECUTE may carry a hint that its own text does not show. */
  boolean hasPreparedHint() {
    return preparedHint;
  }

  /** The {@link SessionState#literalRules} under which its oldest PREPARE may have been read. */
  int rulesAtFirstPrepare() {
    return rulesAtFirstPrepare.orElse(0);
  }
}
