package px.server.expression;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.plan.Collation;
import px.plan.Kind;
import px.plan.Type;

/** Seeded values of each type, awkward and ordinary, as PostgreSQL prints them. */
final class Samples {
  static final long SEED = Long.getLong("px.seed", 1);

  private static final int RANDOM_VALUES = 150;
  private static final List<String> LETTERS =
      List.of(
          "a", "a", "b", "b", "ab", "B", "Z", " ", " ", ",", "é", "É", "日", "😀", "%", "_", "\\",
          "\"", "\n", "\t", "1");
  private static final String TIMESTAMPS =
      "infinity;-infinity;4714-11-24 00:00 BC;294276-12-31 23:59:59.999999;0001-12-31 23:00 BC;"
          + "0044-03-15 12:00 BC;0001-01-01;1582-10-10;1880-06-01 12:00;1937-07-01 00:00;"
          + "1969-12-31 23:59:59.999999;2000-01-01;1999-12-31 23:59:59.5;2020-12-31;2021-01-03;"
          + "2024-01-31;2024-02-29 12:00;2024-03-31 02:30;2024-12-30;9999-12-31;12345-06-07 08:09";
  private static final List<String> CLOCK_CHANGES =
      List.of(
          "2024-03-09",
          "2024-11-02",
          "2024-04-05",
          "2024-10-04",
          "2018-11-03",
          "2018-02-16",
          "2011-12-29");

  private final Oracle oracle;
  private final Random random;
  private final Map<Integer, List<String>> pools = new HashMap<>();

  Samples(Oracle oracle, Random random) {
    this.oracle = oracle;
    this.random = random;
  }

  static Type type(int oid, String name) {
    Kind kind = Type.kindOf(oid);
    return new Type(
        oid, kind, "pg_catalog.\"" + name + '"', -1, kind.isText() ? Collation.C : null, List.of());
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Values from the pool, one in ten of them NULL. */
  List<@Nullable String> column(List<String> pool, int rows) {
    List<@Nullable String> values = new ArrayList<>();
    while (values.size() < rows) {
      values.add(random.nextInt(10) == 0 ? null : pick(pool));
    }
    return values;
  }

  List<String> of(Type type) {
    return pools.computeIfAbsent(type.oid(), _ -> generate(type));
  }

  private List<String> generate(Type type) {
    List<@Nullable String> spellings =
        new ArrayList<>(List.of(awkward(type.kind()).split(";", -1)));
    Stream.generate(() -> ordinary(type.kind())).limit(RANDOM_VALUES).forEach(spellings::add);
    return oracle.select("concat(c0::" + type.sqlName() + ")", List.of(spellings)).stream()
        .map(Objects::requireNonNull)
        .toList();
  }

  private static String awkward(Kind kind) {
    return switch (kind) {
      case INT2 -> "0;0;1;-1;-1;32767;-32768;-32768;181;182";
      case INT4 -> "0;0;1;-1;-1;32768;-32769;2147483647;-2147483648;-2147483648;46341;16777217";
      case INT8 ->
          "0;0;1;-1;-1;2147483648;9223372036854775807;-9223372036854775808;-9223372036854775808;"
              + "3037000500;9007199254740993;4611686018427387904";
      case FLOAT4 ->
          "NaN;Infinity;-Infinity;0;-0;0.5;1.5;2.5;-0.5;3.4e38;1e-45;16777216;2147483648;32767.5;1e6;100000";
      case FLOAT8 ->
          "NaN;Infinity;-Infinity;0;-0;0.5;1.5;2.5;-0.5;1.7e308;5e-324;1e23;1e-46;2147483647.5;"
              + "-2147483648.5;9223372036854775808;-9223372036854775808;1e15;1e14;0.0001;0.00001";
      case NUMERIC ->
          "NaN;Infinity;-Infinity;0;0.000;1;1.00;-1;0.5;-2.5;9999;10000;0.0001;0.00001;1e-20;1e45;1e400;1e-400;"
              + "999999999999999999;-0.999999999999999999;9223372036854775807;-9223372036854775808;2147483647.5";
      case DATE -> TIMESTAMPS + ";5874897-12-31;294277-01-01";
      case TIMESTAMP -> TIMESTAMPS;
      case TIMESTAMPTZ ->
          TIMESTAMPS.replace("00:00 BC", "00:00+00 BC").replace(".999999", ".999999+00");
      case TIME -> "00:00;24:00;23:59:59.999999;12:00:00.5";
      case INTERVAL ->
          "0;1 mon;30 days;720 hours;1 day;24 hours;-1 year;-1 day +25:00;1 sec;-1 sec;-0.5 sec;"
              + "1 mon -1 sec;-1 mon 1 sec;178000000 years;2147483647 days;2562047788 hours;15 min";
      case TEXT, BPCHAR -> ";; ;a;a ;ab;abab;,;a,b,,é;the quick brown fox, the lazy dog";
      case BOOL, UUID, BYTEA, ENUM, OPAQUE -> kind == Kind.UUID ? new UUID(-1, 0).toString() : "f";
    };
  }

  private String ordinary(Kind kind) {
    return switch (kind) {
      case BOOL -> Boolean.toString(random.nextBoolean());
      case INT2 -> integer(16);
      case INT4 -> integer(32);
      case INT8 -> integer(64);
      case FLOAT4, FLOAT8 ->
          Double.toString(
              random.nextBoolean()
                  ? random.nextInt(-400, 400) / 8.0
                  : random.nextGaussian() * Math.pow(10, random.nextInt(-8, 20)));
      case NUMERIC -> numeric();
      case TEXT, BPCHAR -> text(random.nextInt(4) == 0 ? 25 : 5);
      case DATE, TIMESTAMP, TIMESTAMPTZ -> timestamp();
      case TIME ->
          "%d:%d:%d.%d"
              .formatted(
                  random.nextInt(24),
                  random.nextInt(60),
                  random.nextInt(60),
                  random.nextInt(99999));
      case INTERVAL ->
          "%d mons %d days %d.%d secs"
              .formatted(
                  sometimes(40), sometimes(70), sometimes(200_000), Math.abs(sometimes(99999)));
      case UUID -> new UUID(random.nextLong(), random.nextLong()).toString();
      case BYTEA, ENUM, OPAQUE ->
          "\\x" + "%016x".formatted(random.nextLong()).substring(2 * random.nextInt(9));
    };
  }

  private int sometimes(int limit) {
    return random.nextBoolean() ? 0 : random.nextInt(-limit, limit);
  }

  private String integer(int bits) {
    return Long.toString(
        random.nextBoolean()
            ? random.nextInt(-12, 12)
            : random.nextLong() >> random.nextInt(64 - bits, 64));
  }

  private String numeric() {
    boolean wide = random.nextInt(8) == 0;
    var digits =
        new BigInteger(random.nextInt(1, wide ? 130 : random.nextBoolean() ? 60 : 20), random);
    int scale = random.nextInt(wide ? 25 : random.nextBoolean() ? 12 : 3);
    return new BigDecimal(random.nextInt(3) == 0 ? digits.negate() : digits, scale).toPlainString();
  }

  String text(int maxLetters) {
    return Stream.generate(() -> pick(LETTERS))
        .limit(random.nextInt(maxLetters + 1))
        .collect(Collectors.joining());
  }

  private String timestamp() {
    LocalDateTime time =
        random.nextBoolean()
            ? LocalDateTime.parse(pick(CLOCK_CHANGES) + "T12:00")
                .plusMinutes(30L * random.nextInt(72))
            : LocalDateTime.of(2010, 1, 1, 0, 0)
                .plusNanos(1000 * random.nextLong(500_000_000_000_000L));
    return time.toString();
  }
}
