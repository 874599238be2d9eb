package px.executor.run;

/** Where an operator's rows go: a sink for each segment. */
@FunctionalInterface
public interface Sinks {
  /**
   * May be called many times for a segment, and always gives the same sink or one without state.
   * {@link PerSegment} sees to that.
   */
  Sink of(int segment);
}
