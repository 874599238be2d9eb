package px.optimizer.bind;

import java.util.List;
import java.util.Set;
import px.plan.Columns;
import px.plan.QueryPlan;

/**
 * A bound query, and the privileges to check before each run of it.
 *
 * @param plan the types of its root's outputs are base types where the primary's are domains
 * @param columns where the optimizer gets more columns for the plan
 * @param accesses each table and view that it names, directly or through a view
 * @param functions the OIDs of the functions on which the current user needs EXECUTE
 */
public record BoundQuery(
    QueryPlan plan, Columns columns, List<Access> accesses, Set<Integer> functions) {

  /**
   * A reading of a relation, whose partitions and heirs need no privilege of their own.
   *
   * @param role the OID of the owner of the view that reads it, or {@link #CURRENT_USER}
   * @param columns the attribute numbers on which the role needs SELECT; with none, any will do
   * @param leaves the relations whose rows it reads; none for a view
   */
  public record Access(int relation, int role, List<Integer> columns, List<Integer> leaves) {
    public static final int CURRENT_USER = 0;
  }
}
