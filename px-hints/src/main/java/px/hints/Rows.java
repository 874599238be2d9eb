package px.hints;

import java.util.Set;

/** {@code Rows(a b #n)}: corrects the estimate for the join of exactly these relations. */
public record Rows(Set<String> relations, Correction correction, double value) {
  public Rows {
    relations = Set.copyOf(relations);
  }

  /** The corrected estimate, never under one row. */
  public double apply(double estimate) {
    double corrected =
        switch (correction) {
          case ABSOLUTE -> value;
          case ADD -> estimate + value;
          case SUBTRACT -> estimate - value;
          case MULTIPLY -> estimate * value;
        };
    return Math.max(1, corrected);
  }

  /** Written {@code #n}, {@code +n}, {@code -n} and {@code *n}. */
  public enum Correction {
    ABSOLUTE,
    ADD,
    SUBTRACT,
    MULTIPLY
  }
}
