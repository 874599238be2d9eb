package px.executor.run;

/**
 * A source of rows. There is no call to say that they have ended: whoever runs the producer
 * finishes its own work when {@link #run} returns.
 */
@FunctionalInterface
public interface Producer {
  /**
   * Pushes all rows, from {@link Execution#parallel} threads, and returns when they are done or no
   * longer wanted. Rows that are in order all go to segment 0.
   */
  void run(Sinks sinks);
}
