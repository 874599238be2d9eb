package px.executor.run;

import px.executor.vector.Batch;

/** Takes one segment's rows. Only one thread uses it at a time. */
@FunctionalInterface
public interface Sink {
  /** Takes a batch that is not empty, and tells whether more are wanted. */
  boolean accept(Batch batch);
}
