package px.optimizer.explain;

/** The options of EXPLAIN, with their defaults already applied. */
public record ExplainOptions(
    boolean verbose, boolean costs, boolean timing, boolean summary, boolean json) {}
