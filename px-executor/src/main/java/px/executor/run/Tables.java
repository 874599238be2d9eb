package px.executor.run;

import java.util.List;
import px.plan.Plan;

/** Reads PostgreSQL's rows, as of one query's snapshot. */
public interface Tables {
  /** The scan's outputs. Each key filter is on one of them. */
  Producer scan(Plan.Scan scan, List<KeyFilter> keyFilters, Execution execution);

  Producer query(Plan.ReplicaSql query, Execution execution);
}
