package px.server.route;

import java.util.List;
import java.util.Objects;
import px.executor.output.RowEncoder;
import px.executor.output.RowFormat;
import px.optimizer.explain.Execution;
import px.optimizer.explain.Explain;
import px.parser.tree.Statement;
import px.plan.SessionSettings;
import px.server.route.PlanCache.Bound;
import px.server.route.Planner.Planned;
import px.server.schedule.QueryStatus;
import px.server.session.Turn;
import px.server.wire.Messages;
import px.server.wire.Reply;
import px.server.wire.RowDescription;

/**
 * Answers a query as PX, in the form that its statement asks for: rows, COPY data or a plan. Each
 * method does all that can still be left to the primary, and returns the part that the client sees.
 */
record Answer(
    Turn turn, Client client, Asked asked, Reading reading, Probe probe, Planner planner) {
  Runnable start(Bound bound, long startedAt) {
    return switch (reading.outer()) {
      case Statement.Explain explain ->
          explain(bound, Options.ofExplain(explain.options()), startedAt);
      case Statement.Copy copy -> copy(bound, copy);
      default -> {
        Cursor cursor = rows(bound, new RowFormat.DataRows(probe.binaryColumns()));
        yield () -> describeAndOpen(cursor);
      }
    };
  }

  private Runnable copy(Bound bound, Statement.Copy copy) {
    List<String> names = probe.queryColumns().stream().map(RowDescription.Column::name).toList();
    RowFormat format = Options.ofCopy(copy.options(), names);
    Cursor cursor = rows(bound, format);
    int code = format instanceof RowFormat.CopyBinary ? 1 : 0;
    return () -> {
      turn.tell(
          new Messages()
              .add(
                  Reply.COPY_OUT,
                  body -> {
                    body.writeByte(code).writeShort(names.size());
                    names.forEach(_ -> body.writeShort(code));
                  }));
      cursor.fetch(turn, 0); // COPY ignores a row limit.
    };
  }

  private Cursor rows(Bound bound, RowFormat format) {
    SessionSettings settings = probe.settings().ofValues();
    RowEncoder.check(bound.types(), format, settings);
    Running running = run(planner.plan(bound));
    try {
      running.attach(turn);
      var encoder = new RowEncoder(bound.types(), format, settings, running.run()::replica);
      return new QueryCursor(running, encoder, !(format instanceof RowFormat.DataRows));
    } catch (RuntimeException | Error e) {
      running.close();
      throw e;
    }
  }

  private Runnable explain(Bound bound, Options.Explaining explaining, long startedAt) {
    RowEncoder.check(bound.types(), RowFormat.DataRows.TEXT, probe.settings().ofValues());
    Planned planned = planner.plan(bound);
    long plannedAt = System.nanoTime();
    Execution execution = null;
    if (explaining.analyze()) {
      try (Running running = run(planned)) {
        running.attach(turn);
        running.drain();
        QueryStatus.Work work = Objects.requireNonNull(running.run().status().work());
        execution =
            new Execution(work.reports(), System.nanoTime() - plannedAt, work.queued().toNanos());
      }
    } else {
      planned.snapshot().close();
    }
    List<String> lines =
        Explain.rows(planned.plan(), explaining.options(), plannedAt - startedAt, execution);
    return () -> describeAndOpen(new TextCursor(lines.stream().map(List::of).toList(), "EXPLAIN"));
  }

  private Running run(Planned planned) {
    return Running.start(
        client.session(),
        planned.snapshot(),
        onAbort ->
            client
                .machinery()
                .scheduler()
                .start(planner.request(), planned.plan(), planned.snapshot(), onAbort));
  }

  /** In the extended protocol the backend has described the portal already, if the client asked. */
  private void describeAndOpen(Cursor cursor) {
    if (asked.portal() == null) {
      probe.notices().forEach(turn::tell);
      probe.rowDescription().ifPresent(turn::tell);
    }
    cursor.open(turn, asked);
  }
}
