package px.executor.expression;

import java.util.Arrays;
import java.util.List;
import px.executor.kernel.Declined;
import px.executor.kernel.Kernel;
import px.executor.run.Replica;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Expr;

/** Runs a kernel. It keeps NULLs from a strict one, and takes what one declines to PostgreSQL. */
final class KernelEvaluator implements Evaluator {
  private final Expr expr;
  private final Kernel kernel;
  private final boolean strict;
  private final Evaluator[] arguments;
  private final Vector[] values;
  private final Vector out;
  private final Replica replica;
  private final Environment environment;
  private long accounted;

  // Made when the first NULL comes.
  private Vector[] packed = new Vector[0];
  private Vector unpacked;
  private int[] present = new int[0];
  private int[] positions = new int[0];

  KernelEvaluator(Expr expr, Kernel kernel, boolean strict, Scope scope) {
    this.expr = expr;
    this.kernel = kernel;
    this.strict = strict;
    this.arguments = Evaluators.children(expr, scope);
    this.values = new Vector[arguments.length];
    this.out = new Vector(expr.type().kind());
    this.unpacked = out;
    this.replica = scope.environment().replica();
    this.environment = scope.environment();
  }

  @Override
  public Vector evaluate(Batch batch) {
    int count = batch.size();
    boolean hasNulls = false;
    for (int i = 0; i < values.length; i++) {
      values[i] = arguments[i].evaluate(batch);
      hasNulls |= values[i].nulls() != null;
    }
    if (kernel.applyIfSafe(values, count, out)) {
      for (Vector value : values) {
        out.addNulls(value, count);
      }
      return out;
    }
    return strict && hasNulls ? applyAroundNulls(count) : apply(values, count);
  }

  private Vector apply(Vector[] inputs, int count) {
    try {
      out.reset();
      if (count > 0) {
        kernel.apply(inputs, count, out);
      }
      return out;
    } catch (Declined _) {
      return applyRowByRow(inputs, count);
    }
  }

  /** Finds the rows that are declined, so that only they make the trip. */
  private Vector applyRowByRow(Vector[] inputs, int count) {
    Vector[] some =
        Arrays.stream(inputs).map(input -> new Vector(input.kind(), count)).toArray(Vector[]::new);
    var results = new VectorBuilder(out.kind());
    int[] places = new int[count];
    int[] declined = new int[count];
    int declinedCount = 0;
    for (int row = 0; row < count; row++) {
      for (int i = 0; i < inputs.length; i++) {
        some[i].slice(inputs[i], row, 1);
      }
      try {
        out.reset();
        kernel.apply(some, 1, out);
        places[row] = results.size();
        results.appendRow(out, 0);
      } catch (Declined _) {
        declined[declinedCount++] = row;
      }
    }
    for (int i = 0; i < inputs.length; i++) {
      some[i].gather(inputs[i], declined, declinedCount);
    }
    for (int i = 0; i < declinedCount; i++) {
      places[declined[i]] = results.size() + i;
    }
    results.append(
        replica.evaluate(SqlEvaluator.asSql(expr), List.of(some), declinedCount), declinedCount);
    out.gather(results.vector(), places, count);
    return out;
  }

  private Vector applyAroundNulls(int count) {
    if (packed.length == 0) {
      packed = Arrays.stream(values).map(value -> new Vector(value.kind())).toArray(Vector[]::new);
      unpacked = new Vector(out.kind());
      present = new int[Batch.CAPACITY];
      positions = new int[Batch.CAPACITY];
    }
    int kept = RowLists.all(count, present);
    for (Vector value : values) {
      kept = RowLists.dropNulls(value, present, kept);
    }
    if (kept == count) {
      return apply(values, count);
    }
    for (int i = 0; i < values.length; i++) {
      packed[i].gather(values[i], present, kept);
    }
    Arrays.fill(positions, 0, count, -1);
    for (int i = 0; i < kept; i++) {
      positions[present[i]] = i;
    }
    unpacked.gatherOrNull(apply(packed, kept), positions, count);
    // The scope sees only the result, which shares these bytes.
    accounted = environment.account(out, accounted);
    return unpacked;
  }
}
