package px.executor.run;

import px.plan.Plan;

/** The ends of one query's motions in this process. */
public interface Exchanges {
  /** The rows that the motion brings here. */
  Producer receive(Plan.Motion motion, Execution execution);

  /** Tells the senders that no more of its rows will be read here. Harmless after the last one. */
  void abandon(Plan.Motion motion);
}
