package px.catalog;

import java.util.List;
import java.util.Optional;

/**
 * A row of pg_operator.
 *
 * @param left 0 for a prefix operator
 * @param btree its places in btree operator families, by family
 */
public record PgOperator(
    int oid,
    String schema,
    String name,
    int left,
    int right,
    int result,
    int function,
    int negator,
    List<Membership> btree) {

  /** What an operator means to a btree, in the order of the strategy numbers. */
  public enum Strategy {
    LESS,
    LESS_OR_EQUAL,
    EQUAL,
    GREATER_OR_EQUAL,
    GREATER
  }

  /** An operator's meaning in one family. */
  public record Membership(int family, Strategy strategy) {}

  /** Its meaning in the given family, such as a type's {@link PgType#btreeFamily()}. */
  public Optional<Strategy> strategy(int family) {
    return btree.stream()
        .filter(member -> member.family() == family)
        .map(Membership::strategy)
        .findFirst();
  }
}
