package px.server.rehearsal;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.catalog.UserNames;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;
import px.catalog.snapshot.QuerySnapshot;
import px.executor.exchange.BatchDecoder;
import px.executor.exchange.BatchEncoder;
import px.executor.operator.EngineCapabilities;
import px.executor.operator.Operators;
import px.executor.output.RowEncoder;
import px.executor.output.RowFormat;
import px.executor.replica.ReplicaValues;
import px.executor.replica.Replicas;
import px.executor.run.Exchanges;
import px.executor.run.Execution;
import px.executor.run.Granules;
import px.executor.run.KeyFilter;
import px.executor.run.Memory;
import px.executor.run.MemoryPool;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Tables;
import px.hints.Hints;
import px.optimizer.CacheContents;
import px.optimizer.Environment;
import px.optimizer.Optimizer;
import px.optimizer.bind.Binder;
import px.optimizer.bind.BoundQuery;
import px.optimizer.bind.Session;
import px.parser.Parser;
import px.parser.tree.Statement;
import px.plan.Column;
import px.plan.Plan;
import px.plan.SessionSettings;
import px.plan.SlicedPlan;
import px.plan.Type;
import px.plan.value.ValueBuffer;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.NodeReport;

/** Takes a query over the {@link SampleTables} along a real query's way, within one process. */
final class Stage {
  private static final List<String> SEARCH_PATH = List.of("pg_catalog", SampleTables.SCHEMA);
  private static final List<String> NODES = List.of("left", "right");
  private static final int SEGMENTS = 2;
  private static final long MEMORY_BYTES = 64 << 20;

  private final ConnectionPools server;
  private final Catalog catalog;
  private final Tables tables;
  private final SessionSettings settings;
  private final QuerySnapshot snapshot;
  private final Replicas replicas;
  private final Map<String, List<@Nullable String>> answers = new HashMap<>();

  /** The server is asked for its built-in types, functions and settings, and for constants. */
  Stage(ConnectionPools server, int mostRows) {
    this.server = server;
    this.catalog = Catalog.of(server, server.address().database());
    SampleTables.describeIn(catalog);
    this.tables = SampleTables.generate(mostRows);
    Map<String, String> values = new HashMap<>();
    for (String name : SessionSettings.NAMES) {
      values.put(
          name, Objects.requireNonNull(ask("SELECT current_setting('" + name + "')").getFirst()));
    }
    this.settings = new SessionSettings(values);
    this.snapshot =
        new QuerySnapshot(
            0,
            0,
            0,
            0,
            catalog.database().name(),
            catalog.database().oid(),
            0,
            0,
            "",
            List.of(),
            new UserNames(List.of()));
    this.replicas = new Replicas(server::connect);
  }

  SlicedPlan plan(String sql) {
    var select = (Statement.Select) Parser.parse(sql, true);
    BoundQuery bound =
        Binder.bind(select.query(), catalog, new Session(SEARCH_PATH, List.of(), this::ask));
    var environment =
        new Environment(
            catalog,
            Hints.NONE,
            NODES,
            SEGMENTS,
            new Environment.Cores(SEGMENTS, SEGMENTS),
            settings,
            new EngineCapabilities(),
            CacheContents.WARM,
            _ -> -1,
            Environment.PrimaryPlan.UNKNOWN);
    return Optimizer.optimize(bound.plan(), bound.columns(), environment).sliced();
  }

  /** Returns how many rows the client would have had. */
  long perform(SlicedPlan planned) {
    SlicedPlan plan = sentAndReceived(planned);
    Plan root = plan.query().root();
    List<Type> types = root.outputs().stream().map(Column::type).toList();
    var rows = new AtomicLong();
    var motions = new Loopback();
    var granules = new Granules.All(1);
    try (var memory =
            new Memory(
                new MemoryPool(4 * MEMORY_BYTES),
                MEMORY_BYTES,
                Path.of(System.getProperty("java.io.tmpdir")));
        ReplicaValues replica = replicas.open(snapshot, settings, memory)) {
      var execution =
          new Execution(plan, new Execution.Services(tables, granules, replica, motions), memory);
      try (var operators = new Operators(execution)) {
        motions.operators.complete(operators);
        operators.run(
            root,
            List.of(),
            new PerSegment<Sink>(
                    execution,
                    _ -> {
                      var encoder =
                          new RowEncoder(types, RowFormat.DataRows.TEXT, settings, () -> replica);
                      return batch -> {
                        encoder.encode(batch, 0, batch.size(), new ValueBuffer());
                        rows.addAndGet(batch.size());
                        return true;
                      };
                    })
                ::get);
      }
      var report = new NodeReport(execution.profile().report(""), List.of());
      var _ = MessageCodec.decode(MessageCodec.encode(new Message.Finished(0, report, null)));
    }
    return rows.get();
  }

  private SlicedPlan sentAndReceived(SlicedPlan plan) {
    var start = new Message.Start(0, plan, snapshot, List.of(), 1, true, 0, false);
    return ((Message.Start) MessageCodec.decode(MessageCodec.encode(start))).plan();
  }

  private List<@Nullable String> ask(String select) {
    return answers.computeIfAbsent(
        select,
        _ -> {
          try (Connection connection = server.connect()) {
            return Rows.one(
                connection,
                select,
                row -> {
                  List<@Nullable String> texts = new ArrayList<>();
                  while (texts.size() < row.getMetaData().getColumnCount()) {
                    texts.add(row.getString(texts.size() + 1));
                  }
                  return texts;
                });
          } catch (SQLException e) {
            throw new Unsupported("could not compute a constant: " + e.getMessage());
          }
        });
  }

  /** Runs the slice below a motion in place, and passes its rows through their wire form. */
  private static final class Loopback implements Exchanges {
    final CompletableFuture<Operators> operators = new CompletableFuture<>();

    @Override
    public Producer receive(Plan.Motion motion, List<KeyFilter> keyFilters, Execution execution) {
      return sinks ->
          operators
              .join()
              .run(
                  motion.input(),
                  keyFilters,
                  new PerSegment<Sink>(
                          execution,
                          segment -> {
                            var encoder = new BatchEncoder();
                            var decoder = new BatchDecoder(Column.kinds(motion.outputs()));
                            return batch ->
                                sinks.of(segment).accept(decoder.decode(encoder.encode(batch)));
                          })
                      ::get);
    }

    @Override
    public void abandon(Plan.Motion motion) {}
  }
}
