package px.executor.operator;

import px.executor.expression.NativeExpressions;
import px.executor.operator.aggregate.GroupedCalls;
import px.plan.AggregateCall;
import px.plan.Capabilities;
import px.plan.Expr;
import px.plan.SessionSettings;

/** Tells the optimizer what the engine computes, by asking what the operators themselves ask. */
public final class EngineCapabilities implements Capabilities {
  @Override
  public boolean evaluates(Expr expr, SessionSettings settings) {
    return NativeExpressions.include(expr, settings);
  }

  @Override
  public boolean aggregates(AggregateCall call, SessionSettings settings) {
    return GroupedCalls.isNative(call, settings);
  }

  @Override
  public boolean generates(Expr.Call call) {
    return Generate.isNative(call);
  }
}
