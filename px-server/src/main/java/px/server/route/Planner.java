package px.server.route;

import com.google.common.base.Throwables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.catalog.snapshot.HeldSnapshot;
import px.catalog.snapshot.StaleCatalog;
import px.hints.Hints;
import px.optimizer.OptimizedPlan;
import px.optimizer.bind.Binder;
import px.optimizer.bind.BoundQuery.Access;
import px.optimizer.bind.Session;
import px.parser.lex.Lexer;
import px.parser.lex.Token;
import px.plan.Plans;
import px.plan.Type;
import px.server.route.PlanCache.Bound;
import px.server.schedule.QueryRequest;
import px.server.session.Turn;
import px.server.wire.RowDescription;

/** Takes a probed query to a plan: bind, check, take the snapshot, optimize. */
final class Planner {
  private static final int ATTEMPTS = 3;

  /** A plan, and the snapshot to run it under, which its holder must close. */
  record Planned(OptimizedPlan plan, HeldSnapshot snapshot) {}

  /** What the client's backend has locked, and a snapshot that is newer than those locks. */
  private record Checked(Set<Integer> locked, HeldSnapshot snapshot) {}

  private final Turn turn;
  private final Client client;
  private final Machinery machinery;
  private final Asked asked;
  private final Reading reading;
  private final Probe probe;
  private final QueryRequest request;
  private final Hints hints;
  private final Harmless harmless;

  Planner(
      Turn turn,
      Client client,
      Asked asked,
      Reading reading,
      Probe probe,
      QueryRequest request,
      Hints hints) {
    this.turn = turn;
    this.client = client;
    this.machinery = client.machinery();
    this.asked = asked;
    this.reading = reading;
    this.probe = probe;
    this.request = request;
    this.hints = hints;
    this.harmless = new Harmless(turn, asked, probe);
  }

  QueryRequest request() {
    return request;
  }

  Bound bind() {
    return machinery.snapshots().bind(request.database(), this::bind);
  }

  private Bound bind(Catalog catalog) {
    Reading.Prepared prepared = reading.prepared();
    List<Integer> types = prepared == null ? probe.parameterTypes() : prepared.parameterTypes();
    var text =
        new PlanCache.Text(
            request.database(),
            reading.select().text(),
            client.state().backslashEscapes(),
            probe.searchPath(),
            types);
    Map<String, List<@Nullable String>> answers = new HashMap<>();
    Function<String, List<@Nullable String>> evaluator =
        select -> answers.computeIfAbsent(select, _ -> evaluate(catalog, select));
    Optional<Bound> known = machinery.plans().find(text, catalog, evaluator);
    Bound bound = known.orElseGet(() -> bindAnew(catalog, types, evaluator));
    if (bound.leaves().isEmpty()) {
      throw new Unsupported("it reads no table");
    }
    Permission.requireWorkers(catalog, bound.query(), request.settings());
    requireDescribedTypes(catalog, bound);
    if (known.isEmpty()) {
      machinery.plans().keep(text, bound);
    }
    return bound;
  }

  private Bound bindAnew(
      Catalog catalog, List<Integer> types, Function<String, List<@Nullable String>> evaluator) {
    List<PlanCache.Constants> constants = new ArrayList<>();
    var session =
        new Session(
            probe.searchPath(),
            types,
            select -> {
              constants.add(new PlanCache.Constants(select, evaluator.apply(select)));
              return constants.getLast().values();
            });
    return new Bound(catalog, Binder.bind(reading.select().query(), catalog, session), constants);
  }

  Planned plan(Bound first) {
    Bound bound = first;
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      turn.checkInterrupted();
      try {
        Planned planned = attempt(bound);
        if (planned != null) {
          return planned;
        }
      } catch (StaleCatalog _) {
        bound = bind();
      }
    }
    throw new Unsupported("the catalog kept changing while the query was planned");
  }

  /** Returns null if it had to take more locks, after which it needs a newer snapshot. */
  private @Nullable Planned attempt(Bound bound) {
    var optimizing = new Optimizing(machinery, request, probe, hints, bound);
    optimizing.start();
    Checked checked = checkAndTakeSnapshot(bound);
    Set<Integer> locked = checked.locked;
    HeldSnapshot snapshot = checked.snapshot;
    List<Access> accesses = bound.query().accesses();
    boolean kept = false;
    try {
      for (Access access : accesses) {
        if (!locked.contains(access.relation())) {
          throw new Unsupported(
              "the primary did not take \"%s\" for the table that px did"
                  .formatted(bound.catalog().relation(access.relation()).name()));
        }
      }
      OptimizedPlan plan = optimizing.finish(snapshot.snapshot());
      Set<Integer> unlocked = tablesRead(plan);
      unlocked.removeAll(locked);
      if (!unlocked.isEmpty()) {
        Permission.lock(harmless, bound.catalog(), unlocked);
        return null;
      }
      kept = true;
      return new Planned(plan, snapshot);
    } finally {
      if (!kept) {
        snapshot.close();
      }
    }
  }

  /**
   * Only the locks tell which partitions the primary's plan has kept. Without partitions there is
   * no need to wait for them, so the snapshot is taken while the client's backend answers.
   */
  private Checked checkAndTakeSnapshot(Bound bound) {
    List<Access> accesses = bound.query().accesses();
    List<Integer> leaves = bound.leaves();
    boolean allNamed =
        accesses.stream()
            .allMatch(access -> List.of(access.relation()).containsAll(access.leaves()));
    if (!allNamed || isRepeatableRead()) {
      Set<Integer> locked =
          Permission.check(turn, bound.catalog(), bound.query(), request.text(), () -> {});
      return new Checked(
          locked, takeSnapshot(bound.catalog(), leaves.stream().filter(locked::contains).toList()));
    }
    var taking = new FutureTask<>(() -> takeSnapshot(bound.catalog(), leaves));
    Set<Integer> locked;
    try {
      locked = Permission.check(turn, bound.catalog(), bound.query(), request.text(), taking);
    } catch (RuntimeException e) {
      if (taking.state() == Future.State.SUCCESS) {
        taking.resultNow().close();
      }
      throw e;
    }
    if (taking.state() == Future.State.FAILED) {
      Throwables.throwIfUnchecked(taking.exceptionNow());
    }
    return new Checked(locked, taking.resultNow());
  }

  private boolean isRepeatableRead() {
    return probe.settings().get("transaction_isolation").equals("repeatable read");
  }

  /**
   * Any fresh snapshot is right under READ COMMITTED. A REPEATABLE READ transaction's must be
   * exported; but that fails inside a savepoint, and rules out a later PREPARE TRANSACTION, so then
   * PX runs only while a fresh snapshot is the very same.
   */
  private HeldSnapshot takeSnapshot(Catalog catalog, List<Integer> tables) {
    if (!isRepeatableRead()) {
      return machinery.snapshots().take(catalog, tables, null);
    }
    boolean mayBePrepared =
        !probe.settings().get("max_prepared_transactions").equals("0")
            && !probe.settings().isOn("transaction_read_only");
    if (client.hasExportedSnapshot() || (!mayBePrepared && !client.state().inSavepoint())) {
      return machinery.snapshots().take(catalog, tables, client.exportSnapshot(turn));
    }
    HeldSnapshot fresh = machinery.snapshots().take(catalog, tables, null);
    if (!fresh.visibility().equals(probe.snapshot())) {
      fresh.close();
      throw new Unsupported(
          mayBePrepared
              ? "sharing a REPEATABLE READ snapshot would rule out PREPARE TRANSACTION; begin the"
                  + " transaction READ ONLY"
              : "a REPEATABLE READ snapshot cannot be shared from inside a savepoint");
    }
    return fresh;
  }

  private static Set<Integer> tablesRead(OptimizedPlan plan) {
    var tables = new HashSet<Integer>();
    plan.sliced().query().nodes().forEach(node -> tables.addAll(Plans.relations(node)));
    return tables;
  }

  /** The client has the primary's description, so the bytes must be of those types. */
  private void requireDescribedTypes(Catalog catalog, Bound bound) {
    List<Integer> described =
        probe.queryColumns().stream()
            .map(RowDescription.Column::typeOid)
            .map(oid -> catalog.baseType(oid).oid())
            .toList();
    if (!described.equals(bound.types().stream().map(Type::oid).toList())) {
      throw new Unsupported("px gives the result other types than the primary does");
    }
  }

  private List<@Nullable String> evaluate(Catalog catalog, String select) {
    Reading.Prepared prepared = reading.prepared();
    String sql = prepared == null ? select : withArguments(catalog, select, prepared);
    return harmless
        .run(helpers -> helpers.query(sql, probe.parameterTypes(), asked.arguments()))
        .rows()
        .getFirst();
  }

  /** Puts the arguments of an SQL EXECUTE in the places of the parameters. */
  private String withArguments(Catalog catalog, String select, Reading.Prepared prepared) {
    var sql = new StringBuilder();
    int copied = 0;
    for (Token token : Lexer.tokens(select, !client.state().backslashEscapes())) {
      if (token.kind() == Token.Kind.PARAMETER) {
        int index = Integer.parseInt(token.value()) - 1;
        sql.append(select, copied, token.start())
            .append(
                "(CAST((%s) AS %s))"
                    .formatted(
                        prepared.execute().argumentTexts().get(index),
                        catalog.type(prepared.parameterTypes().get(index)).sqlName()));
        copied = token.end();
      }
    }
    return sql.append(select, copied, select.length()).toString();
  }
}
