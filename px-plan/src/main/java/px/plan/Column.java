package px.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A named value that one plan node defines and those above it use. Its id is unique in the query.
 *
 * @param name how EXPLAIN prints it
 */
public record Column(int id, String name, Type type) implements Expr {
  public static List<Kind> kinds(List<Column> columns) {
    return Plans.map(columns, column -> column.type().kind());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Column column && column.id == id;
  }

  @Override
  public int hashCode() {
    return id;
  }

  @Override
  public String toString() {
    return name + "#" + id;
  }
}
