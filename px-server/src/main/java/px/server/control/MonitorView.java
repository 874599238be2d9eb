package px.server.control;

import java.util.List;
import java.util.function.Function;

/**
 * The source of one view of sql/polar_monitor.sql. A row is a map from column names to values, or a
 * record whose components are the columns in camel case; a column that it lacks is NULL.
 */
public record MonitorView(String name, Function<Viewer, List<?>> rows) {
  /** The role that reads a view. */
  public interface Viewer {
    /** Whether it may see the statements of this role, by the rule of pg_stat_activity. */
    boolean maySee(String role);
  }
}
