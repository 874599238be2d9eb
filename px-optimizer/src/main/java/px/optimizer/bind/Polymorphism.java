package px.optimizer.bind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import px.catalog.PgType;
import px.catalog.Unsupported;

/** What the polymorphic types of one function's signature stand for in one call. */
final class Polymorphism {
  private static final Set<Integer> TYPES =
      Set.of(
          Oids.ANYELEMENT,
          Oids.ANYNONARRAY,
          Oids.ANYENUM,
          Oids.ANYARRAY,
          Oids.ANYRANGE,
          Oids.ANYMULTIRANGE,
          Oids.ANYCOMPATIBLE,
          Oids.ANYCOMPATIBLENONARRAY,
          Oids.ANYCOMPATIBLEARRAY);

  private final Binding binding;
  private final Map<Integer, Integer> bound = new HashMap<>();
  private final List<Integer> compatible = new ArrayList<>();

  private Polymorphism(Binding binding) {
    this.binding = binding;
  }

  static boolean isPolymorphic(int oid) {
    return TYPES.contains(oid);
  }

  /** Empty if the arguments contradict each other or the signature. */
  static Optional<Polymorphism> of(Binding binding, List<Integer> declared, List<Integer> actual) {
    Polymorphism call = new Polymorphism(binding);
    for (int i = 0; i < actual.size(); i++) {
      if (actual.get(i) != Oids.UNKNOWN && !call.bind(declared.get(i), actual.get(i))) {
        return Optional.empty();
      }
    }
    return call.satisfies(declared) ? Optional.of(call) : Optional.empty();
  }

  /** The real type for a declared one. */
  int resolve(int declared) {
    return switch (declared) {
      case Oids.ANYELEMENT, Oids.ANYNONARRAY, Oids.ANYENUM -> require(Oids.ANYELEMENT);
      case Oids.ANYARRAY ->
          bound.containsKey(declared)
              ? require(declared)
              : binding.types.arrayOf(require(Oids.ANYELEMENT));
      case Oids.ANYRANGE, Oids.ANYMULTIRANGE -> require(declared);
      case Oids.ANYCOMPATIBLE, Oids.ANYCOMPATIBLENONARRAY ->
          binding.coercions.commonType(compatible);
      case Oids.ANYCOMPATIBLEARRAY ->
          binding.types.arrayOf(binding.coercions.commonType(compatible));
      default -> declared;
    };
  }

  private boolean bind(int declared, int actual) {
    PgType type = binding.catalog.baseType(actual);
    return switch (declared) {
      case Oids.ANYELEMENT, Oids.ANYNONARRAY, Oids.ANYENUM -> agrees(Oids.ANYELEMENT, type.oid());
      case Oids.ANYARRAY ->
          type.isArray() && agrees(declared, actual) && bind(Oids.ANYELEMENT, type.element());
      case Oids.ANYRANGE ->
          type.kind() == PgType.Kind.RANGE
              && agrees(declared, actual)
              && bind(Oids.ANYELEMENT, type.subtype());
      case Oids.ANYMULTIRANGE ->
          type.kind() == PgType.Kind.MULTIRANGE
              && agrees(declared, actual)
              && bind(Oids.ANYRANGE, type.subtype());
      case Oids.ANYCOMPATIBLE, Oids.ANYCOMPATIBLENONARRAY -> compatible.add(type.oid());
      case Oids.ANYCOMPATIBLEARRAY -> type.isArray() && bind(Oids.ANYCOMPATIBLE, type.element());
      default -> true;
    };
  }

  private boolean agrees(int polymorphic, int actual) {
    return bound.computeIfAbsent(polymorphic, _ -> actual) == actual;
  }

  private boolean satisfies(List<Integer> declared) {
    PgType element = binding.catalog.type(bound.getOrDefault(Oids.ANYELEMENT, Oids.UNKNOWN));
    if ((declared.contains(Oids.ANYNONARRAY) && element.isArray())
        || (declared.contains(Oids.ANYENUM) && element.kind() != PgType.Kind.ENUM)) {
      return false;
    }
    int common = binding.coercions.findCommonType(compatible);
    return common != 0
        && !(declared.contains(Oids.ANYCOMPATIBLENONARRAY) && binding.types.elementOf(common) != 0);
  }

  private int require(int polymorphic) {
    Integer actual = bound.get(polymorphic);
    if (actual == null) {
      throw new Unsupported("px could not determine a polymorphic type");
    }
    return actual;
  }
}
