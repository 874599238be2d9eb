package px.server.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.hints.Hints;
import px.parser.ParseException;
import px.server.schedule.EvaluationFailed;
import px.server.schedule.QueryRequest;
import px.server.session.BackendError;
import px.server.session.Glance.Trait;
import px.server.session.Portal;
import px.server.session.SessionState;
import px.server.session.SessionState.Status;
import px.server.session.Turn;
import px.server.settings.PxSettings;
import px.server.wire.Disconnected;

/**
 * Decides where one query runs, and runs it if that is PX. Whatever PX cannot do, the primary does.
 */
final class QueryRoute {
  enum Taken {
    PX,
    /** For a reason that lies in the statement and the settings. */
    PRIMARY,
    /** For a reason that may pass, or with something to tell the client each time. */
    PRIMARY_THIS_TIME
  }

  private static final Logger LOG = LoggerFactory.getLogger(QueryRoute.class);

  private final Turn turn;
  private final Client client;
  private final SessionState state;
  private final Asked asked;
  private final boolean hinted;
  private final String sql;
  private final long startedAt = System.nanoTime();
  private Hints hints;
  private PxSettings settings;
  private double cost;
  private boolean settingsRead;
  private boolean lasting = true;

  QueryRoute(Turn turn, Client client, Asked asked, boolean hinted) {
    this.turn = turn;
    this.client = client;
    this.state = client.state();
    this.asked = asked;
    this.hinted = hinted;
    this.sql = new String(asked.statement().text(), state.charset());
    this.hints = hinted ? Hints.of(sql) : Hints.NONE;
    this.settings = client.settings().values();
  }

  Taken run() {
    if (state.status() == Status.FAILED) {
      return Taken.PRIMARY_THIS_TIME;
    }
    Runnable answer;
    try {
      Optional<Runnable> started = start();
      if (started.isEmpty()) {
        applyHints();
        return hinted && lasting ? Taken.PRIMARY : Taken.PRIMARY_THIS_TIME;
      }
      answer = started.get();
    } catch (ParseException e) {
      return fallBack("px's parser does not read it: " + e.getMessage());
    } catch (Unsupported e) {
      return fallBack(e.reason());
    } catch (EvaluationFailed e) {
      LOG.debug("running a query on the primary, which will word its error", e);
      return Taken.PRIMARY_THIS_TIME;
    } catch (SqlError | BackendError | Disconnected e) {
      throw e;
    } catch (RuntimeException | StackOverflowError e) {
      LOG.error("a query failed inside px, and runs on the primary instead", e);
      return fallBack("px failed with an internal error, which is in its log");
    }
    answer.run();
    return Taken.PX;
  }

  /** Does all that comes before the first row, and returns the rest; nothing if PX is off. */
  private Optional<Runnable> start() {
    if (!wantsPx()) {
      return Optional.empty();
    }
    requireReadableRequest();
    Reading reading = Reading.of(turn, client, asked, sql);
    hints = hinted ? reading.hints(sql) : Hints.NONE;
    Probe probe = Probe.send(turn, client, asked, reading, sql);
    if (!client.settings().values().withHints(hints, _ -> {}).pxEnabled()) {
      return Optional.empty();
    }
    applyHints();
    cost = probe.cost();
    requireWorthwhile(probe);
    requireSuitableSession(probe);
    settings = client.capped(settings, probe.settings());
    Duration timeout = probe.settings().statementTimeout();
    if (timeout.isPositive()) {
      turn.setTimeout(
          Duration.ofNanos(Math.max(1, timeout.toNanos() - (System.nanoTime() - startedAt))));
    }
    Hints steering = settings.hintsEnabled() ? hints : Hints.NONE;
    var planner = new Planner(turn, client, asked, reading, probe, request(), steering);
    PlanCache.Bound bound = planner.bind();
    lasting = false;
    return Optional.of(
        new Answer(turn, client, asked, reading, probe, planner).start(bound, startedAt));
  }

  /** While PX is off, this is all that a look at a query costs. */
  private boolean wantsPx() {
    KnownSettings known = client.settings();
    if (hinted && asked.statement().has(Trait.EXECUTE)) {
      return true;
    }
    if (!known.isFresh() && !known.values().withHints(hints, _ -> {}).pxEnabled()) {
      known.read(turn);
    }
    return known.values().withHints(hints, _ -> {}).pxEnabled();
  }

  @SuppressWarnings("ReferenceEquality") // Equal text can have been prepared with other types.
  private void requireReadableRequest() {
    Portal portal = asked.portal();
    if (!state.reported("server_encoding").equals("UTF8")) {
      throw new Unsupported("PX needs a database whose encoding is UTF8");
    }
    if (!state.exactCharset().equals(Optional.of(UTF_8))) {
      throw new Unsupported("PX needs client_encoding UTF8");
    }
    if (portal == null && asked.statement().has(Trait.PARAMETER)) {
      throw new Unsupported("it has parameters but no values");
    }
    if (portal != null && state.statement(portal.statementName()) != portal.statement()) {
      lasting = false;
      throw new Unsupported("its prepared statement was closed before the portal ran");
    }
  }

  private void requireWorthwhile(Probe probe) {
    if (!settings.forced() && cost < settings.minPgPlanCost() && !probe.scansSequentially()) {
      throw new Unsupported(
          "PostgreSQL's plan has no sequential scan, and its cost of %.2f is below polar_px_min_pg_plan_cost (%d)"
              .formatted(cost, settings.minPgPlanCost()));
    }
  }

  private void requireSuitableSession(Probe probe) {
    String obstacle = probe.settings().unusual().orElse(null);
    if (probe.hasWritten()) {
      obstacle = "the transaction has written, and replicas cannot see that";
    } else if (probe.settings().get("transaction_isolation").equals("serializable")) {
      obstacle = "the transaction is SERIALIZABLE";
    } else if (Stream.of("client_encoding", "standard_conforming_strings")
        .anyMatch(name -> !probe.settings().get(name).equals(state.reported(name)))) {
      obstacle = "this pipeline has changed how its own text is read; send Sync first";
    }
    if (obstacle != null) {
      lasting = false;
      throw new Unsupported(obstacle);
    }
  }

  /** Settles the statement's settings, and tells the client once what is wrong with its hints. */
  private void applyHints() {
    if (!settingsRead) {
      settingsRead = true;
      settings =
          client
              .settings()
              .values()
              .withHints(
                  hints,
                  message -> {
                    lasting = false;
                    inform(message.text(), message.detail());
                  });
      reportUnknownNodes();
    }
  }

  /** SET refuses such a name, but a hint never fails its statement. */
  private void reportUnknownNodes() {
    if (settings.nodes().equals(client.settings().values().nodes())) {
      return;
    }
    List<String> known = client.machinery().scheduler().registry().names();
    for (String node : settings.nodes()) {
      if (!known.contains(node)) {
        lasting = false;
        inform(
            "node \"%s\" does not exist".formatted(node),
            "Available nodes: " + String.join(", ", known) + ".");
      }
    }
  }

  private Taken fallBack(String reason) {
    if (!client.settings().isFresh()) {
      client.settings().read(turn);
    }
    applyHints();
    if (settings.pxEnabled()) {
      client.machinery().scheduler().recordFallback(request(), reason);
      if (settings.traceFallback()) {
        inform("the query runs on the primary, not as PX: " + reason, "");
        return Taken.PRIMARY_THIS_TIME;
      }
    }
    return lasting ? Taken.PRIMARY : Taken.PRIMARY_THIS_TIME;
  }

  private QueryRequest request() {
    return new QueryRequest(state.pid(), state.user(), state.database(), sql, settings, cost);
  }

  private void inform(String text, String detail) {
    turn.notice(
        "INFO",
        new SqlError(SqlState.SUCCESSFUL_COMPLETION, text, detail.isEmpty() ? null : detail, null));
  }
}
