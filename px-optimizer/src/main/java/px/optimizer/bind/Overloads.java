package px.optimizer.bind;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import px.catalog.Catalog;
import px.catalog.PgType;
import px.catalog.Unsupported;
import px.plan.Expr;

/** Chooses among the functions or operators of one name, as "Type Conversion" lays down. */
final class Overloads {

  /** One of them, with the types that it takes at the call's positions. */
  record Candidate<T>(T routine, List<Integer> takes) {}

  /** The arguments of a call, converted, and what its polymorphic types stand for. */
  record Converted(List<Expr> arguments, Polymorphism polymorphism) {}

  private final Binding binding;
  private final Catalog catalog;
  private final Set<Integer> overloadedDomains = new HashSet<>();

  Overloads(Binding binding, Catalog catalog) {
    this.binding = binding;
    this.catalog = catalog;
  }

  <T> Optional<Candidate<T>> exact(List<Candidate<T>> candidates, List<Integer> actual) {
    for (Candidate<T> candidate : candidates) {
      noteDomains(candidate, actual);
    }
    return candidates.stream().filter(each -> each.takes().equals(actual)).findFirst();
  }

  /** The plan's types hide domains, so px cannot tell where an overload for one applies. */
  void requireNoneForDomainsInUse() {
    for (int domain : overloadedDomains) {
      if (binding.types.isUsed(domain)) {
        throw new Unsupported(
            "a function or operator is overloaded for domain " + catalog.type(domain).name());
      }
    }
  }

  private void noteDomains(Candidate<?> candidate, List<Integer> actual) {
    for (int i = 0; i < actual.size(); i++) {
      int declared = candidate.takes().get(i);
      if (!Catalog.isBuiltIn(declared)
          && declared != actual.get(i)
          && catalog.baseType(declared).oid() == actual.get(i)) {
        overloadedDomains.add(declared);
      }
    }
  }

  <T> Optional<Candidate<T>> best(List<Candidate<T>> candidates, List<Integer> actual) {
    List<Candidate<T>> left =
        candidates.stream().filter(each -> accepts(each.takes(), actual)).toList();
    left = withMost(left, actual, (declared, given) -> declared.oid() == given.oid());
    left =
        withMost(
            left,
            actual,
            (declared, given) ->
                declared.oid() == given.oid()
                    || (declared.preferred() && declared.category() == given.category()));
    if (left.size() > 1) {
      left = byCategoryOfUnknowns(left, actual);
    }
    if (left.size() > 1) {
      left = takingUnknownsForTheKnownType(left, actual);
    }
    return left.size() == 1 ? Optional.of(left.getFirst()) : Optional.empty();
  }

  Converted convert(List<Expr> arguments, List<Integer> takes) {
    Polymorphism polymorphism =
        Polymorphism.of(binding, takes, Oids.of(arguments))
            .orElseThrow(() -> new Unsupported("px could not determine a polymorphic type"));
    List<Expr> converted = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      int declared = takes.get(i);
      converted.add(
          declared == Oids.ANY || declared == Oids.RECORD
              ? binding.coercions.known(arguments.get(i))
              : binding.coercions.implicit(arguments.get(i), polymorphism.resolve(declared)));
    }
    return new Converted(List.copyOf(converted), polymorphism);
  }

  private boolean accepts(List<Integer> takes, List<Integer> actual) {
    boolean polymorphic = false;
    for (int i = 0; i < actual.size(); i++) {
      int declared = takes.get(i);
      int given = actual.get(i);
      if (Polymorphism.isPolymorphic(declared)) {
        polymorphic = true;
      } else if (declared != Oids.ANY
          && !(declared == Oids.RECORD && catalog.type(given).relation() != 0)
          && !binding.coercions.isImplicit(given, declared)) {
        return false;
      }
    }
    return !polymorphic || Polymorphism.of(binding, takes, actual).isPresent();
  }

  private <T> List<Candidate<T>> withMost(
      List<Candidate<T>> candidates, List<Integer> actual, BiPredicate<PgType, PgType> matches) {
    List<Candidate<T>> best = new ArrayList<>();
    int most = 0;
    for (Candidate<T> candidate : candidates) {
      int count = 0;
      for (int i = 0; i < actual.size(); i++) {
        if (actual.get(i) != Oids.UNKNOWN
            && matches.test(typeAt(candidate, i), catalog.type(actual.get(i)))) {
          count++;
        }
      }
      if (count > most) {
        best.clear();
        most = count;
      }
      if (count == most) {
        best.add(candidate);
      }
    }
    return best;
  }

  /** A literal goes to a string if any candidate takes one, or to the one category all take. */
  private <T> List<Candidate<T>> byCategoryOfUnknowns(
      List<Candidate<T>> candidates, List<Integer> actual) {
    List<Candidate<T>> kept = new ArrayList<>(candidates);
    for (int i = 0; i < actual.size(); i++) {
      int at = i;
      if (actual.get(at) != Oids.UNKNOWN) {
        continue;
      }
      List<PgType> taken = candidates.stream().map(each -> typeAt(each, at)).toList();
      boolean string =
          taken.stream().anyMatch(type -> type.category() == Coercions.STRING_CATEGORY);
      char category = string ? Coercions.STRING_CATEGORY : taken.getFirst().category();
      if (!string && taken.stream().anyMatch(type -> type.category() != category)) {
        return candidates;
      }
      boolean preferred =
          taken.stream().anyMatch(type -> type.category() == category && type.preferred());
      kept.removeIf(each ->
          typeAt(each, at).category() != category || (preferred && !typeAt(each, at).preferred()));
    }
    return kept.isEmpty() ? candidates : kept;
  }

  private <T> List<Candidate<T>> takingUnknownsForTheKnownType(
      List<Candidate<T>> candidates, List<Integer> actual) {
    List<Integer> known = actual.stream().filter(oid -> oid != Oids.UNKNOWN).distinct().toList();
    if (known.size() != 1) {
      return candidates;
    }
    List<Integer> assumed = Collections.nCopies(actual.size(), known.getFirst());
    return candidates.stream().filter(each -> accepts(each.takes(), assumed)).toList();
  }

  private PgType typeAt(Candidate<?> candidate, int position) {
    return catalog.type(candidate.takes().get(position));
  }
}
