package px.catalog;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * One kind of question to the catalog. Keys and answers are values: equal when their contents are.
 */
record Lookup<K, V>(Scope scope, Query<K, V> query) {
  /** How long an answer lasts, and whether a statement depends on it. */
  enum Scope {
    /** Part of PostgreSQL itself: outlives catalog changes. */
    BUILT_IN,
    /** Read again after a change; a statement bound with another answer is stale. */
    DEFINITION,
    /** Read again after a change; any answer gives a correct plan. */
    ESTIMATE
  }

  /** Reads an answer from the primary. */
  interface Query<K, V> {
    V run(Connection connection, K key) throws SQLException;
  }

  /** A question, as a key of the caches. */
  record Question<K, V>(Lookup<K, V> lookup, K key) {}
}
