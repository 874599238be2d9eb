package px.optimizer.bind;

import java.util.List;

/**
 * Whose text is being bound: the client's, or a view's.
 *
 * @param role the one that reads the relations it names, as in {@link BoundQuery.Access}
 */
record Origin(List<String> searchPath, int role) {
  /** Enough for what PostgreSQL has printed, which qualifies every other name. */
  static final List<String> BUILT_IN = List.of("pg_catalog");

  /** The schemas in which to look for a name. */
  static List<String> schemas(List<String> name, List<String> searchPath) {
    return name.size() == 1 ? searchPath : List.of(name.get(name.size() - 2));
  }

  /** Functions and operators are never looked for in the temporary schema. */
  static List<String> routineSchemas(List<String> name, List<String> searchPath) {
    return schemas(name, searchPath).stream().filter(s -> !s.startsWith("pg_temp_")).toList();
  }
}
