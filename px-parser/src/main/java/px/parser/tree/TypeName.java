package px.parser.tree;

import java.util.List;

/**
 * A type as written. SQL's spellings are already PostgreSQL's names: {@code double precision} is
 * {@code pg_catalog.float8}, and {@code char} has its implied length.
 *
 * @param modifiers what stands in parentheses; for an interval, the field mask and the precision
 */
public record TypeName(List<String> name, List<Integer> modifiers, boolean array) {
  public static TypeName builtIn(String name, List<Integer> modifiers) {
    return new TypeName(List.of("pg_catalog", name), modifiers, false);
  }
}
