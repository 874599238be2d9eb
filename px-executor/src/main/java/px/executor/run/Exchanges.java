package px.executor.run;

import java.util.List;
import px.plan.Plan;

/** The ends of one query's motions in this process. */
public interface Exchanges {
  /** The rows that the motion brings here. Those that a key filter rejects may be left out. */
  Producer receive(Plan.Motion motion, List<KeyFilter> keyFilters, Execution execution);

  /** Tells the senders that no more of its rows will be read here. Harmless after the last one. */
  void abandon(Plan.Motion motion);
}
