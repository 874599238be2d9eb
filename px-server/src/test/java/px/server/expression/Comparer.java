package px.server.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.executor.expression.Condition;
import px.executor.expression.Evaluator;
import px.executor.expression.ExpressionCompiler;
import px.executor.output.TextWriters;
import px.executor.output.ValueWriter;
import px.executor.run.Replica;
import px.executor.vector.Batch;
import px.executor.vector.Constants;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.executor.zone.Zones;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.SessionSettings;
import px.plan.value.ValueBuffer;

/**
 * Evaluates an expression in the engine and in PostgreSQL, and collects the differences. Each row
 * is tried alone, for its error, and then among others in vectors of every form: with and without
 * bounds and dictionaries, and with rubbish in the words of NULLs.
 */
final class Comparer {
  private static final String DECLINED = "declined";

  private final Oracle oracle;
  private final Random random;
  private final SessionSettings settings;
  private final List<String> differences = new ArrayList<>();

  Comparer(Oracle oracle, Random random) {
    this.oracle = oracle;
    this.random = random;
    this.settings = oracle.settings();
  }

  SessionSettings settings() {
    return settings;
  }

  void assertNoDifferences() {
    assertThat(differences).as("seed %d", Samples.SEED).isEmpty();
  }

  /**
   * Returns how many rows the engine gave a value by itself. Column i is {@code c<i>} in the SQL.
   */
  int compare(Expr expr, String sql, List<Column> layout, List<List<@Nullable String>> columns) {
    var trial = new Trial(expr, sql, layout, columns);
    try {
      return trial.run();
    } catch (RuntimeException e) {
      throw new AssertionError(
          sql + " over " + layout.stream().map(c -> c.type().sqlName()).toList(), e);
    }
  }

  /** Answers only the questions about time zones, so that no row passes by being declined. */
  private Replica zonesOnly() {
    return (Replica)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Replica.class},
            (_, _, arguments) -> {
              var sql = (Expr.Sql) arguments[0];
              if (!sql.fragments().getFirst().startsWith("(WITH")) {
                throw new SqlError(DECLINED, DECLINED);
              }
              return oracle.evaluate(
                  sql,
                  ((List<?>) arguments[1]).stream().map(Vector.class::cast).toList(),
                  (int) arguments[2]);
            });
  }

  private final class Trial {
    private final Expr expr;
    private final String sql;
    private final List<Column> layout;
    private final List<List<@Nullable String>> columns;
    private final List<@Nullable String> expected;
    private final ValueWriter writer;
    private final Map<Integer, Vector> dictionaries = new HashMap<>();
    private boolean reported;

    Trial(Expr expr, String sql, List<Column> layout, List<List<@Nullable String>> columns) {
      this.expr = expr;
      this.sql = sql;
      this.layout = layout;
      this.columns = columns;
      this.expected = oracle.outcomes(sql, layout.stream().map(Column::type).toList(), columns);
      this.writer =
          TextWriters.under(settings).of(expr.type(), new Zones(settings, () -> oracle)::session);
    }

    int run() {
      var alone = new ExpressionCompiler(layout, settings, zonesOnly());
      Evaluator evaluator = alone.evaluator(expr);
      List<Integer> valid = new ArrayList<>();
      List<Integer> computed = new ArrayList<>();
      for (int row = 0; row < expected.size(); row++) {
        boolean fails = String.valueOf(expected.get(row)).startsWith(Oracle.ERROR);
        boolean byItself = checkAlone(evaluator, row);
        if (!fails) {
          valid.add(row);
          if (byItself) {
            computed.add(row);
          }
        }
      }
      if (!reported) {
        checkInGroups(
            computed, evaluator, expr.type().kind() == Kind.BOOL ? alone.condition(expr) : null);
      }
      if (!reported && computed.size() < valid.size()) {
        check(
            new ExpressionCompiler(layout, settings, oracle).evaluator(expr),
            valid,
            batchOf(valid, false));
      }
      return (int) computed.stream().filter(row -> expected.get(row) != null).count();
    }

    private boolean checkAlone(Evaluator evaluator, int row) {
      try {
        check(evaluator, List.of(row), batchOf(List.of(row), false));
        return true;
      } catch (SqlError e) {
        if (!e.sqlState().equals(DECLINED)) {
          expect(row, Oracle.ERROR + e.sqlState(), expected.get(row));
        }
        return false;
      }
    }

    private void checkInGroups(
        List<Integer> rows, Evaluator evaluator, @Nullable Condition condition) {
      Collections.shuffle(rows, random);
      List<List<Integer>> groups = new ArrayList<>();
      for (int from = 0; from < rows.size(); from += groups.getLast().size()) {
        groups.add(rows.subList(from, Math.min(rows.size(), from + random.nextInt(2, 9))));
      }
      groups.addAll(Collections.nCopies(rows.isEmpty() ? 0 : 3, rows));
      for (List<Integer> group : groups) {
        Batch batch = batchOf(group, random.nextBoolean());
        check(evaluator, group, batch);
        if (condition != null) {
          checkSelection(condition, group, batch);
        }
      }
    }

    private void checkSelection(Condition condition, List<Integer> rows, Batch batch) {
      int[] chosen = new int[Batch.CAPACITY];
      int count = condition.select(batch, chosen);
      expect(
          rows.getFirst(),
          "rows " + IntStream.of(chosen).limit(count).boxed().toList(),
          "rows "
              + IntStream.range(0, rows.size())
                  .filter(i -> "t".equals(expected.get(rows.get(i))))
                  .boxed()
                  .toList());
    }

    private void check(Evaluator evaluator, List<Integer> rows, Batch batch) {
      Vector result = evaluator.evaluate(batch);
      for (int i = 0; i < rows.size(); i++) {
        String actual = null;
        if (!result.isNull(i)) {
          var text = new ValueBuffer();
          writer.write(result, i, text);
          long word = result.words()[i];
          boolean bounded =
              result.isCoded()
                  || result.kind().isFloat()
                  || (word >= result.min() && word <= result.max());
          actual =
              bounded && result.kind() == expr.type().kind()
                  ? text.toString()
                  : text + " in a broken vector";
        }
        expect(rows.get(i), actual, expected.get(rows.get(i)));
      }
    }

    private void expect(int row, @Nullable String actual, @Nullable String wanted) {
      if (!reported && !Objects.equals(actual, wanted)) {
        reported = true;
        List<String> inputs =
            IntStream.range(0, layout.size())
                .mapToObj(i -> "'" + columns.get(i).get(row) + "'::" + layout.get(i).type().kind())
                .toList();
        differences.add(
            "%n%.600s of %.400s: %.200s, not %.200s".formatted(sql, inputs, actual, wanted));
      }
    }

    private Batch batchOf(List<Integer> rows, boolean withDictionaries) {
      List<Vector> vectors = new ArrayList<>();
      for (int channel = 0; channel < layout.size(); channel++) {
        boolean coded = withDictionaries && layout.get(channel).type().kind().isBytes();
        Vector source =
            coded
                ? dictionaries.computeIfAbsent(channel, this::dictionaryOf)
                : build(channel, rows);
        var vector = new Vector(source.kind(), rows.size());
        vector.gather(
            source,
            IntStream.range(0, rows.size()).map(i -> coded ? rows.get(i) : i).toArray(),
            rows.size());
        for (int i = 0; i < rows.size(); i++) {
          vector.words()[i] =
              vector.isNull(i) ? random.nextLong() >> random.nextInt(64) : vector.words()[i];
        }
        if (random.nextInt(3) == 0) {
          vector.setBounds(Long.MIN_VALUE, Long.MAX_VALUE);
        }
        vectors.add(vector);
      }
      return Batch.of(vectors, rows.size());
    }

    /** With the entries of the rows that fail, too: those must not be evaluated. */
    private Vector dictionaryOf(int channel) {
      Vector all = build(channel, IntStream.range(0, expected.size()).boxed().toList());
      all.heap().asDictionary();
      return all;
    }

    private Vector build(int channel, List<Integer> rows) {
      var builder = new VectorBuilder(layout.get(channel).type().kind());
      rows.forEach(row ->
          Constants.append(layout.get(channel).type(), columns.get(channel).get(row), builder));
      return builder.vector();
    }
  }
}
