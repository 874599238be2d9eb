package px.optimizer.bind;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import px.catalog.PgCollation;
import px.catalog.Unsupported;
import px.plan.Collation;
import px.plan.Expr;
import px.plan.Type;

/**
 * Derives an expression's collation from its inputs': one stated by COLLATE wins, then one that is
 * not the database's default. Two others that differ leave none.
 */
final class Collations {
  private final Types types;

  /** By identity, since the plan's records do not say how a collation came about. */
  private final Set<Expr> stated = Collections.newSetFromMap(new IdentityHashMap<>());

  /** What some inputs agree on; the collation is null in a conflict, or if none has one. */
  record Derived(@Nullable Collation collation, boolean stated, boolean conflict) {
    /** For an operation that cannot work without one. */
    Derived required() {
      if (conflict) {
        throw new Unsupported("an expression mixes collations; choose one with COLLATE");
      }
      return this;
    }

    /** The type of a result. */
    Type applyTo(Type type) {
      boolean decides = type.collation() != null && (conflict || collation != null);
      return decides ? type.withCollation(collation) : type;
    }
  }

  Collations(Types types) {
    this.types = types;
  }

  Derived derive(List<? extends Expr> inputs) {
    boolean anyStated = !stated.isEmpty() && inputs.stream().anyMatch(stated::contains);
    Collation chosen = null;
    for (Expr input : inputs) {
      if (!types.isCollatable(input.type()) || (anyStated && !stated.contains(input))) {
        continue;
      }
      Collation own = input.type().collation();
      if (own != null && (chosen == null || chosen.oid() == PgCollation.DEFAULT)) {
        chosen = own;
      } else if (own == null || !(own.equals(chosen) || own.oid() == PgCollation.DEFAULT)) {
        return new Derived(null, false, true);
      }
    }
    return new Derived(chosen, anyStated, false);
  }

  /** Passes on to a result that its inputs' collation was stated. */
  <E extends Expr> E mark(E result, Derived derived) {
    if (derived.stated() && result.type().collation() != null) {
      stated.add(result);
    }
    return result;
  }

  /** Builds an expression whose collation comes from the inputs. */
  Expr build(List<? extends Expr> inputs, Type type, Function<Type, Expr> maker) {
    Derived derived = derive(inputs);
    return mark(maker.apply(derived.applyTo(type)), derived);
  }

  /** {@code value COLLATE collation}. */
  Expr state(Expr value, @Nullable Collation collation) {
    return mark(relabel(value, collation), new Derived(collation, true, false));
  }

  /** Each input under the collation that all must share. */
  List<Expr> unify(List<Expr> inputs, Derived derived) {
    return inputs.stream().map(input -> under(input, derived.required().collation())).toList();
  }

  Expr under(Expr value, @Nullable Collation collation) {
    boolean differs =
        types.isCollatable(value.type()) && !Objects.equals(value.type().collation(), collation);
    return differs ? relabel(value, collation) : value;
  }

  private static Expr relabel(Expr value, @Nullable Collation collation) {
    Type type = value.type().withCollation(collation);
    return value instanceof Expr.Const constant
        ? new Expr.Const(type, constant.text())
        : new Expr.Relabel(value, type);
  }
}
