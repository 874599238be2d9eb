package px.executor.scan;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import px.catalog.connect.Sql;
import px.executor.replica.Inputs;
import px.executor.run.Execution;
import px.executor.run.KeyFilter;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;

/**
 * Sorts the terms of a scan's filter into those that cannot fail, which become {@link Step}s, and
 * the rest, which keep their order and come last. So no term sees a row that it would not have
 * seen.
 */
final class ScanFilter {
  private final Plan.Scan scan;
  private final List<Column> fields;
  private final Map<Column, Range> ranges = new LinkedHashMap<>();
  private final List<Expr> harmless = new ArrayList<>();
  private final List<Expr> rest = new ArrayList<>();
  private final List<KeyFilter> keyFilters;

  /** Given the fields that are computed only for the rows that ask for them. */
  ScanFilter(Plan.Scan scan, List<KeyFilter> keyFilters, Set<Column> deferred) {
    this.scan = scan;
    this.fields = scan.fields().stream().map(Plan.Field::column).toList();
    this.keyFilters =
        keyFilters.stream().filter(keys -> !deferred.contains(keys.column())).toList();
    for (Expr term : Exprs.conjuncts(scan.filter())) {
      if (Exprs.any(
          term, node -> mayFail(node) || (node instanceof Column c && deferred.contains(c)))) {
        rest.add(term);
      } else {
        Range.of(term)
            .ifPresentOrElse(
                range -> ranges.merge(range.column(), range, Range::and), () -> harmless.add(term));
      }
    }
  }

  private static boolean mayFail(Expr node) {
    return switch (node) {
      case Column _,
          Expr.Const _,
          Expr.Compare _,
          Expr.InList _,
          Expr.And _,
          Expr.Or _,
          Expr.Not _,
          Expr.IsNull _,
          Expr.Relabel _ ->
          false;
      default -> true;
    };
  }

  List<Column> fields() {
    return fields;
  }

  List<Step> newSteps(Execution execution) {
    List<Step> steps = new ArrayList<>();
    for (Range range : ranges.values()) {
      steps.add(
          new RangeStep(
              range,
              fields.indexOf(range.column()),
              Suppliers.memoize(() -> new RowTest(range.condition(), fields, execution))));
    }
    for (Expr term : harmless) {
      Set<Column> columns = Exprs.columns(term);
      int field = columns.size() == 1 ? fields.indexOf(columns.iterator().next()) : -1;
      steps.add(new ConditionStep(new RowTest(term, fields, execution), field));
    }
    keyFilters.forEach(keys -> steps.add(new KeyStep(keys, fields.indexOf(keys.column()))));
    return steps;
  }

  Optional<RowTest> newLastTest(Execution execution) {
    return rest.isEmpty()
        ? Optional.empty()
        : Optional.of(new RowTest(Exprs.and(rest), fields, execution));
  }

  /** SQL over {@code t} that every wanted row meets, to spare reading the others; or empty. */
  String toSql() {
    Stream<String> comparisons =
        ranges.values().stream()
            .filter(range -> isStored(range.column()))
            .flatMap(range -> range.bounds().stream().map(bound -> sql(range.column(), bound)));
    return Stream.concat(comparisons, harmless.stream().flatMap(this::membership))
        .collect(joining(" AND "));
  }

  private String sql(Column column, Expr.Compare bound) {
    return String.join(
        " ", sql(column), bound.operator().symbol(), Inputs.literal((Expr.Const) bound.right()));
  }

  private Stream<String> membership(Expr term) {
    return switch (term) {
      case Expr.Compare(Comparison operator, Expr value, Expr.Const constant)
          when operator == Comparison.EQUAL ->
          membership(value, List.of(constant));
      case Expr.InList(Expr value, List<Expr.Const> constants) -> membership(value, constants);
      default -> Stream.empty();
    };
  }

  private Stream<String> membership(Expr value, List<Expr.Const> constants) {
    Expr operand = value instanceof Expr.Relabel relabel ? relabel.operand() : value;
    if (!(operand instanceof Column column && isStored(column))
        || constants.isEmpty()
        || !value.type().equatesNatively()
        || !constants.stream().allMatch(constant -> constant.type().oid() == value.type().oid())) {
      return Stream.empty();
    }
    String typed = sql(column) + "::" + value.type().sqlName();
    return Stream.of(
        "%s%s IN (%s)"
            .formatted(
                typed,
                value.type().kind().isText() ? " COLLATE " + Collation.C.sqlName() : "",
                constants.stream().map(Inputs::literal).collect(joining(", "))));
  }

  private boolean isStored(Column column) {
    return !field(column).computed();
  }

  /** As its base type: a domain over an enum has no operators. */
  private String sql(Column column) {
    return "t.%s::%s".formatted(Sql.identifier(field(column).source()), column.type().sqlName());
  }

  private Plan.Field field(Column column) {
    return scan.fields().get(fields.indexOf(column));
  }
}
