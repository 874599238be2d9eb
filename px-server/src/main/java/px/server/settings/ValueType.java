package px.server.settings;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.Immutable;
import java.util.List;
import java.util.OptionalLong;
import px.catalog.SqlError;
import px.catalog.SqlState;

/** The values that a setting takes, read by PostgreSQL's rules and refused in its words. */
@Immutable
public sealed interface ValueType {
  /** The value as SHOW prints it. Throws {@link SqlError} if the text is not a valid value. */
  String normalize(String name, String text);

  /** A Boolean, in any of PostgreSQL's spellings. */
  record Bool() implements ValueType {
    @Override
    public String normalize(String name, String text) {
      String word = Ascii.toLowerCase(text);
      if (!word.isEmpty() && !word.equals("o")) {
        if (List.of("true", "yes", "on", "1").stream().anyMatch(w -> w.startsWith(word))) {
          return "on";
        }
        if (List.of("false", "no", "off", "0").stream().anyMatch(w -> w.startsWith(word))) {
          return "off";
        }
      }
      throw invalid("parameter \"%s\" requires a Boolean value".formatted(name));
    }
  }

  /** An integer in a range, counted in the base unit of {@code units}. */
  record Quantity(int min, int max, Units units) implements ValueType {
    @Override
    public String normalize(String name, String text) {
      return units.format(amount(name, text));
    }

    public int amount(String name, String text) {
      OptionalLong parsed = units.parse(text);
      if (parsed.isEmpty()) {
        String hint = units.hintFor(text);
        throw hint.isEmpty() ? invalid(name, text) : invalid(name, text).withHint(hint);
      }
      long amount = parsed.getAsLong();
      if (amount != (int) amount) {
        throw invalid(name, text).withHint("Value exceeds integer range.");
      }
      if (amount < min || amount > max) {
        throw invalid(
            "%s is outside the valid range for parameter \"%s\" (%d .. %d)"
                .formatted((amount + " " + units.base()).strip(), name, min, max));
      }
      return (int) amount;
    }
  }

  /** One of a few words. */
  record Choice(ImmutableList<String> words) implements ValueType {
    @Override
    public String normalize(String name, String text) {
      String word = Ascii.toLowerCase(text);
      if (!words.contains(word)) {
        throw invalid(name, text).withHint("Available values: " + String.join(", ", words) + ".");
      }
      return word;
    }
  }

  /** Names between commas. */
  record Names() implements ValueType {
    @Override
    public String normalize(String name, String text) {
      if (split(text).contains("")) {
        throw invalid(name, text).withDetail("List syntax is invalid.");
      }
      return text.strip();
    }

    public static List<String> split(String text) {
      return text.isBlank() ? List.of() : Splitter.on(',').trimResults().splitToList(text);
    }
  }

  /** PostgreSQL's error for a value that a setting does not take. */
  static SqlError invalid(String name, String text) {
    return invalid("invalid value for parameter \"%s\": \"%s\"".formatted(name, text));
  }

  private static SqlError invalid(String message) {
    return new SqlError(SqlState.INVALID_PARAMETER_VALUE, message);
  }
}
