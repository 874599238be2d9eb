package px.optimizer.explain;

/** The options of EXPLAIN, with their defaults already applied. */
public record ExplainOptions(
    boolean verbose, boolean costs, boolean timing, boolean summary, boolean json) {
  public static final ExplainOptions DEFAULT = new ExplainOptions(false, true, true, false, false);
  public static final ExplainOptions COSTS_OFF =
      new ExplainOptions(false, false, true, false, false);
}
