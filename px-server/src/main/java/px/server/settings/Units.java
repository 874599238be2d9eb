package px.server.settings;

import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** PostgreSQL's way to write an integer setting, with or without a unit. */
public enum Units {
  NONE(""),
  MILLISECONDS("ms"),
  SECONDS("s"),
  KILOBYTES("kB");

  private record Unit(String name, double size) {}

  private static final List<Unit> TIME =
      List.of(
          new Unit("us", 0.001),
          new Unit("ms", 1),
          new Unit("s", 1000),
          new Unit("min", 60_000),
          new Unit("h", 3_600_000),
          new Unit("d", 86_400_000));
  private static final List<Unit> MEMORY =
      List.of(
          new Unit("B", 1.0 / 1024),
          new Unit("kB", 1),
          new Unit("MB", 1 << 10),
          new Unit("GB", 1 << 20),
          new Unit("TB", 1 << 30));
  private static final Pattern QUANTITY =
      Pattern.compile(
          "\\s*+(?:(?<radix>[+-]?0(?:[xX]\\p{XDigit}{1,15}+|[0-7]{1,20}+(?![0-9.eE])))"
              + "|(?<decimal>[+-]?(?:[0-9]++\\.?+[0-9]*+|\\.[0-9]++)(?:[eE][+-]?[0-9]++)?))"
              + "\\s*+(?<unit>\\S*+)\\s*+");

  private final String base;

  Units(String base) {
    this.base = base;
  }

  /** The unit of a bare number; empty if there is none. */
  public String base() {
    return base;
  }

  /** The amount in base units, rounded, or nothing if the text is not a quantity of this kind. */
  public OptionalLong parse(String text) {
    Matcher quantity = QUANTITY.matcher(text);
    if (!quantity.matches()) {
      return OptionalLong.empty();
    }
    String radix = quantity.group("radix");
    double number =
        radix != null ? (double) Long.decode(radix) : Double.parseDouble(quantity.group("decimal"));
    String name = quantity.group("unit");
    if (name.isEmpty()) {
      return OptionalLong.of((long) Math.rint(number));
    }
    List<Unit> units = units();
    for (int i = 0; i < units.size(); i++) {
      if (units.get(i).name().equals(name)) {
        // A fraction is first rounded to the next smaller unit: 1.001min is 60s.
        double step = units.get(Math.max(0, i - 1)).size();
        double steps = Math.rint(number * units.get(i).size() / step);
        return OptionalLong.of((long) Math.rint(steps * step));
      }
    }
    return OptionalLong.empty();
  }

  /** Respells the unit of a quantity such as {@code 512mb} as PostgreSQL wants it. */
  public String correctCase(String text) {
    Matcher quantity = QUANTITY.matcher(text);
    if (!quantity.matches()) {
      return text;
    }
    return units().stream()
        .filter(unit -> unit.name().equalsIgnoreCase(quantity.group("unit")))
        .map(unit -> text.substring(0, quantity.start("unit")) + unit.name())
        .findAny()
        .orElse(text);
  }

  /** The amount in the largest unit that divides it, as SHOW prints it. */
  public String format(long amount) {
    for (Unit unit : units().reversed()) {
      long size = (long) unit.size();
      if (amount > 0 && size > 0 && amount % size == 0) {
        return amount / size + unit.name();
      }
    }
    return String.valueOf(amount);
  }

  /** PostgreSQL's hint for a number that is followed by an unknown unit; otherwise empty. */
  public String hintFor(String text) {
    if (this == NONE || !QUANTITY.matcher(text).matches()) {
      return "";
    }
    List<Unit> units = units();
    String allButLast =
        units.subList(0, units.size() - 1).stream()
            .map(unit -> '"' + unit.name() + '"')
            .collect(Collectors.joining(", "));
    return "Valid units for this parameter are %s, and \"%s\"."
        .formatted(allButLast, units.getLast().name());
  }

  private List<Unit> units() {
    return switch (this) {
      case NONE -> List.of();
      case MILLISECONDS -> TIME;
      case SECONDS -> TIME.stream().map(unit -> new Unit(unit.name(), unit.size() / 1000)).toList();
      case KILOBYTES -> MEMORY;
    };
  }
}
