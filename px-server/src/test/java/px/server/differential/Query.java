package px.server.differential;

import java.util.regex.Pattern;

/**
 * A query and what is expected of it.
 *
 * @param ordered whether the rows must come in the primary's order, or only be the same multiset
 * @param tolerance the relative difference allowed in float columns, for sums of floats only
 * @param error the SQLSTATE that the primary must raise, {@link #NO_ERROR} or {@link #ANY_OUTCOME}
 */
public record Query(String sql, Route route, boolean ordered, double tolerance, String error) {
  public static final String NO_ERROR = "";
  public static final String ANY_OUTCOME = "any";

  private static final Pattern NOT_CODE =
      Pattern.compile("'[^']*+'|\"[^\"]*+\"|--[^\n]*+|/\\*.*?\\*/", Pattern.DOTALL);
  private static final Pattern INNERMOST = Pattern.compile("\\([^()]*+\\)");
  private static final Pattern ORDER_BY = Pattern.compile("(?i)\\border\\s+by\\b");

  /** Where a query must run. */
  public enum Route {
    PX,
    /** As PX, and on warm data with no Replica SQL in its plan. */
    ENGINE,
    PRIMARY,
    ANY
  }

  /** A query that must succeed as PX, in order if it has an ORDER BY outside all parentheses. */
  public static Query of(String sql) {
    String outermost = NOT_CODE.matcher(sql).replaceAll(" ");
    while (INNERMOST.matcher(outermost).find()) {
      outermost = INNERMOST.matcher(outermost).replaceAll(" ");
    }
    return new Query(sql, Route.PX, ORDER_BY.matcher(outermost).find(), 0, NO_ERROR);
  }

  public Query withRoute(Route value) {
    return new Query(sql, value, ordered, tolerance, error);
  }

  public Query withOrdered(boolean value) {
    return new Query(sql, route, value, tolerance, error);
  }

  public Query withTolerance(double value) {
    return new Query(sql, route, ordered, value, error);
  }

  public Query withError(String value) {
    return new Query(sql, route, ordered, tolerance, value);
  }
}
