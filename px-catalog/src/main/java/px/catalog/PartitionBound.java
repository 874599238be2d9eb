package px.catalog;

import java.util.List;

/** The rows that a partition takes. Values are PostgreSQL's text, in ISO style and UTC. */
public sealed interface PartitionBound {
  /** Whatever no sibling takes. */
  record Default() implements PartitionBound {}

  /** {@code FOR VALUES IN}. */
  record In(List<String> values, boolean acceptsNull) implements PartitionBound {}

  /** {@code FOR VALUES FROM} (inclusive) {@code TO} (exclusive), compared as rows. */
  record Range(List<Limit> from, List<Limit> to) implements PartitionBound {}

  /** {@code FOR VALUES WITH}. */
  record Hash() implements PartitionBound {}

  /** One column of a range's end. */
  sealed interface Limit {}

  /** An ordinary limit. */
  record Value(String text) implements Limit {}

  /** A limit beyond every value. */
  enum Unbounded implements Limit {
    MINVALUE,
    MAXVALUE
  }
}
