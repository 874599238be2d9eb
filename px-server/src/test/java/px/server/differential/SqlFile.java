package px.server.differential;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of statements, each ending with a semicolon at the end of a line. A query is compared; SET
 * and RESET run in every session; anything else runs once, on the primary. Comment lines before a
 * query say what to expect of it, and with {@code default} in front, of the rest of the file:
 *
 * <pre>
 * -- route: px | engine | primary | any    (px)
 * -- order: fixed | any                    (fixed if there is an outermost ORDER BY)
 * -- tolerance: 1e-9                       (0; for sums of floats only)
 * -- error: 22012                          (none)
 * -- default route: engine
 * </pre>
 */
public final class SqlFile {
  private static final Pattern DIRECTIVE =
      Pattern.compile("--\\s*(default )?(route|order|tolerance|error): *(\\S+)\\s*");
  private static final Pattern QUERY =
      Pattern.compile("(?is)\\s*(/\\*.*?\\*/\\s*)*(\\(|(select|with|values|table)\\b).*");
  private static final Pattern SESSION = Pattern.compile("(?is)\\s*(set|reset)\\b.*");
  private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$[a-z]*\\$");
  private static final Pattern END = Pattern.compile(";\\s*(--[^']*)?$");

  private final Differential differential;
  private final Map<String, String> defaults = new LinkedHashMap<>();
  private final Map<String, String> directives = new LinkedHashMap<>();

  private SqlFile(Differential differential) {
    this.differential = differential;
  }

  /** Checks each query of the text; {@link Differential#assertNoDifferences} has the verdict. */
  public static void check(Differential differential, String name, String text)
      throws SQLException {
    new SqlFile(differential).read(name, text.lines().toList());
  }

  private void read(String name, List<String> lines) throws SQLException {
    var statement = new StringBuilder();
    int firstLine = 0;
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (statement.isEmpty() && (line.isBlank() || line.startsWith("--"))) {
        Matcher directive = DIRECTIVE.matcher(line);
        if (directive.matches()) {
          (directive.group(1) == null ? directives : defaults)
              .put(directive.group(2), directive.group(3));
        }
        continue;
      }
      firstLine = statement.isEmpty() ? i + 1 : firstLine;
      statement.append(line).append('\n');
      if (END.matcher(line).find() && DOLLAR_QUOTE.matcher(statement).results().count() % 2 == 0) {
        run(name + ":" + firstLine, statement.toString());
        statement.setLength(0);
        directives.clear();
      }
    }
    if (!statement.isEmpty()) {
      throw new AssertionError(name + ":" + firstLine + ": the statement has no semicolon");
    }
  }

  private void run(String label, String sql) throws SQLException {
    try {
      if (QUERY.matcher(sql).matches()) {
        differential.check(label, query(sql));
      } else if (SESSION.matcher(sql).matches()) {
        differential.inEverySession(sql);
      } else {
        differential.change(sql);
      }
    } catch (SQLException e) {
      throw new SQLException(label + ": " + e.getMessage(), e);
    }
  }

  private Query query(String sql) {
    var expected = new LinkedHashMap<>(defaults);
    expected.putAll(directives);
    Query query = Query.of(sql);
    for (Map.Entry<String, String> directive : expected.entrySet()) {
      String value = directive.getValue();
      query =
          switch (directive.getKey()) {
            case "route" -> query.withRoute(Query.Route.valueOf(value.toUpperCase(Locale.ROOT)));
            case "order" -> query.withOrdered(!value.equals("any"));
            case "tolerance" -> query.withTolerance(Double.parseDouble(value));
            default -> query.withError(value);
          };
    }
    return query;
  }
}
