package px.bench.tpch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Verify;
import io.trino.tpch.Distribution;
import io.trino.tpch.Distributions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The 22 queries, read from the generator's jar and put in PostgreSQL's dialect. Variant 0 has the
 * validation constants; any other draws its own from the ranges of the specification.
 */
public final class TpchQueries {
  public static final int COUNT = 22;

  private static final Distributions WORDS = Distributions.getDefaultDistributions();

  private final Random random;

  private TpchQueries(Random random) {
    this.random = random;
  }

  /** One SELECT, without a semicolon. */
  public static String text(int number, double scale, int variant) {
    Map<String, String> replacements = new HashMap<>();
    if (variant != 0) {
      long seed = new SplittableRandom(variant * 100L + number).nextLong();
      replacements.putAll(new TpchQueries(new Random(seed)).constants(number));
    }
    if (number == 11) {
      replacements.put(
          "0.0001",
          BigDecimal.valueOf(0.0001 / scale)
              .round(MathContext.DECIMAL32)
              .stripTrailingZeros()
              .toPlainString());
    }
    String sql = original(number);
    if (replacements.isEmpty()) {
      return sql;
    }
    replacements
        .keySet()
        .forEach(old -> Verify.verify(sql.contains(old), "Q%s has no %s", number, old));
    return Pattern.compile(replacements.keySet().stream().map(Pattern::quote).collect(joining("|")))
        .matcher(sql)
        .replaceAll(match -> Matcher.quoteReplacement(replacements.get(match.group())));
  }

  private static String original(int number) {
    try (InputStream file =
        requireNonNull(Distributions.class.getResourceAsStream("queries/q" + number + ".sql"))) {
      return new String(file.readAllBytes(), StandardCharsets.UTF_8)
          .replaceAll("--.*", "")
          .replaceAll("decimal '([\\d.]+)'", "$1")
          .replaceAll("date\\(('[\\d-]+')\\)", "DATE $1")
          .replaceFirst("(?s)CREATE OR REPLACE VIEW revenue AS(.*?);", "WITH revenue AS ($1)")
          .replace(";", "")
          .strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, String> constants(int number) {
    List<String> nations = distinct(2, () -> word(WORDS.getNations()));
    String nation = nations.getFirst();
    String year = between(1993, 1997) + "-01-01";
    return switch (number) {
      case 1 -> Map.of("'90'", "'" + between(60, 120) + "'");
      case 2 ->
          Map.of(
              "= 15",
              "= " + between(1, 50),
              "BRASS",
              syllable(2),
              "EUROPE",
              word(WORDS.getRegions()));
      case 3 ->
          Map.of(
              "BUILDING",
              word(WORDS.getMarketSegments()),
              "1995-03-15",
              "1995-03-%02d".formatted(between(1, 31)));
      case 4 -> Map.of("1993-07-01", month(0, 57));
      case 5 -> Map.of("ASIA", word(WORDS.getRegions()), "1994-01-01", year);
      case 6 ->
          Map.of("1994-01-01", year, "0.06", "0.0" + between(2, 9), "< 24", "< " + between(24, 25));
      case 7 -> Map.of("FRANCE", nation, "GERMANY", nations.getLast());
      case 8 -> marketShare();
      case 9 -> Map.of("green", word(WORDS.getPartColors()));
      case 10 -> Map.of("1993-10-01", month(1, 24));
      case 11 -> Map.of("GERMANY", nation);
      case 12 ->
          Map.of(
              "MAIL', 'SHIP",
              String.join("', '", distinct(2, () -> word(WORDS.getShipModes()))),
              "1994-01-01",
              year);
      case 13 ->
          Map.of(
              "special",
              pick("special", "pending", "unusual", "express"),
              "requests",
              pick("packages", "requests", "accounts", "deposits"));
      case 14 -> Map.of("1995-09-01", month(0, 59));
      case 15 -> Map.of("1996-01-01", month(0, 57));
      case 16 ->
          Map.of(
              "Brand#45",
              brand(),
              "MEDIUM POLISHED",
              syllable(0) + " " + syllable(1),
              "49, 14, 23, 45, 19, 3, 36, 9",
              String.join(", ", distinct(8, () -> "" + between(1, 50))));
      case 17 -> Map.of("Brand#23", brand(), "MED BOX", word(WORDS.getPartContainers()));
      case 18 -> Map.of("> 300", "> " + between(312, 315));
      case 19 -> Map.of("Brand#12", brand(), "Brand#23", brand(), "Brand#34", brand());
      case 20 ->
          Map.of("forest", word(WORDS.getPartColors()), "1994-01-01", year, "CANADA", nation);
      case 21 -> Map.of("SAUDI ARABIA", nation);
      default ->
          Map.of(
              "13', '31', '23', '29', '30', '18', '17",
              String.join("', '", distinct(7, () -> "" + between(10, 34))));
    };
  }

  /** A nation's weight in the generator's list is its region. */
  private Map<String, String> marketShare() {
    int nation = random.nextInt(WORDS.getNations().size());
    return Map.of(
        "BRAZIL", WORDS.getNations().getValue(nation),
        "AMERICA", WORDS.getRegions().getValue(WORDS.getNations().getWeight(nation)),
        "ECONOMY ANODIZED STEEL", word(WORDS.getPartTypes()));
  }

  private int between(int low, int high) {
    return random.nextInt(low, high + 1);
  }

  /** The first day of a month, counted from January 1993. */
  private String month(int first, int last) {
    return LocalDate.of(1993, 1, 1).plusMonths(between(first, last)).toString();
  }

  private String brand() {
    return "Brand#" + between(1, 5) + between(1, 5);
  }

  private String syllable(int index) {
    return Splitter.on(' ').splitToList(word(WORDS.getPartTypes())).get(index);
  }

  private String word(Distribution words) {
    return words.getValue(random.nextInt(words.size()));
  }

  private String pick(String... words) {
    return words[random.nextInt(words.length)];
  }

  private static List<String> distinct(int count, Supplier<String> draw) {
    return Stream.generate(draw).distinct().limit(count).toList();
  }
}
