package px.optimizer.bind;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import px.catalog.Unsupported;
import px.parser.tree.Expression;
import px.parser.tree.Window;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.SortKey;
import px.plan.Type;
import px.plan.WindowCall;

/** A window's frame, with its offsets evaluated. */
record Frame(WindowCall.Unit unit, End start, End end, WindowCall.Exclusion exclusion) {
  /** One end; the offset counts only for PRECEDING and FOLLOWING. */
  record End(Window.BoundKind kind, Expr.Const offset) {
    End(Window.BoundKind kind) {
      this(kind, Exprs.bigint(0));
    }
  }

  private static final Frame DEFAULT =
      new Frame(
          WindowCall.Unit.RANGE,
          new End(Window.BoundKind.UNBOUNDED_PRECEDING),
          new End(Window.BoundKind.CURRENT_ROW),
          WindowCall.Exclusion.NONE);

  /** Offsets that PostgreSQL rejects, or for which it does more than add and compare. */
  private static final Pattern ODD_OFFSET = Pattern.compile("(?i)(?<!e)-|nan|inf");

  static Frame of(ExpressionBinder binder, Window window, List<Order> order) {
    Window.Frame frame = window.frame();
    if (frame == null) {
      return DEFAULT;
    }
    WindowCall.Unit unit = WindowCall.Unit.valueOf(frame.unit().name());
    return new Frame(
        unit,
        end(binder, frame.start(), unit, order),
        end(binder, frame.end(), unit, order),
        frame.exclusion() == Window.Exclusion.NO_OTHERS
            ? WindowCall.Exclusion.NONE
            : WindowCall.Exclusion.valueOf(frame.exclusion().name()));
  }

  private static End end(
      ExpressionBinder binder, Window.Bound bound, WindowCall.Unit unit, List<Order> order) {
    Expression written = bound.offset();
    if (written == null) {
      return new End(bound.kind());
    }
    Binding binding = binder.binding();
    int type =
        unit == WindowCall.Unit.RANGE ? offsetType(order.getFirst().value().type()) : Oids.INT8;
    Expr.Const offset =
        binding.constants.require(
            binding.coercions.assign(binder.bind(written), type), "a frame's offset");
    if (ConstantFolder.isStandIn(offset)) {
      return new End(bound.kind(), new Expr.Const(offset.type(), "0"));
    }
    if (offset.text() == null || ODD_OFFSET.matcher(offset.text()).find()) {
      throw new Unsupported("a frame's offset is null, negative or not finite");
    }
    return new End(bound.kind(), offset);
  }

  private static int offsetType(Type key) {
    return switch (key.kind()) {
      case INT2, INT4, INT8 -> Oids.INT8;
      case FLOAT4, FLOAT8 -> Type.FLOAT8.oid();
      case NUMERIC -> Oids.NUMERIC;
      case DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL -> Oids.INTERVAL;
      default -> throw new Unsupported("px has no RANGE offsets for type " + key.sqlName());
    };
  }

  WindowCall.Frame project(Binding binding, Projection inputs, List<SortKey> order) {
    return new WindowCall.Frame(
        unit, bound(start, binding, inputs, order), bound(end, binding, inputs, order), exclusion);
  }

  private WindowCall.Bound bound(
      End side, Binding binding, Projection inputs, List<SortKey> order) {
    boolean preceding = side.kind() == Window.BoundKind.PRECEDING;
    return switch (side.kind()) {
      case UNBOUNDED_PRECEDING, UNBOUNDED_FOLLOWING -> new WindowCall.Bound.Unbounded();
      case CURRENT_ROW -> new WindowCall.Bound.Current();
      case PRECEDING, FOLLOWING -> {
        if (unit != WindowCall.Unit.RANGE) {
          long distance = Long.parseLong(Objects.requireNonNull(side.offset().text()));
          yield new WindowCall.Bound.Offset(preceding ? -distance : distance);
        }
        SortKey key = order.getFirst();
        String sign = preceding == key.descending() ? "+" : "-";
        Expr limit = binding.operators.builtIn(sign, key.column(), side.offset());
        yield new WindowCall.Bound.Value(inputs.column(limit, "limit"));
      }
    };
  }
}
