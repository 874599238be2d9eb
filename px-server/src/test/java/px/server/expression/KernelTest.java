package px.server.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.executor.kernel.Kernels;
import px.executor.operator.EngineCapabilities;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Routine;
import px.plan.Type;

/**
 * Calls every function of {@code pg_proc} that has a kernel, with columns and with constants for
 * arguments. {@code -Dpx.seed} and {@code -Dpx.rows} vary the values.
 */
class KernelTest {
  private static final int ROWS = Integer.getInteger("px.rows", 60);
  private static final List<String> UNITS =
      words(
          "microseconds milliseconds second minute HOUR day Days week month quarter year dow isodow"
              + " doy isoyear epoch century");
  private static final List<String> ZONES =
      words("UTC America/New_York australia/lord_howe Asia/Kathmandu +03 EST MSK Nowhere/Land");
  private static final List<String> TEMPLATES =
      List.of(
          "YYYY-MM-DD\"T\"HH24:MI:SS.MS US",
          "Mon MON mon Month MONTH month|FMMonth YY FMYY",
          "Dy DY dy Day DAY day|FMDay",
          "IYYY-IW-ID DDD D WW Q 日",
          "HH HH12 FMHH12 FMHH24 FMMI FMSS FMDD FMMM FMDDD FMMS FMUS AM pm",
          "yyyymmdd hh24miss",
          "YYYYMMDDD",
          "SSSSS",
          "DDth",
          "YYY",
          "FMYYYY FMIYYY FMIW FMWW fmDy",
          "");
  private static final List<String> NUMERIC_TYPMODS =
      Stream.of(
              new int[] {5, 2},
              new int[] {18, 0},
              new int[] {28, 6},
              new int[] {9, -3},
              new int[] {3, 5},
              new int[] {40, 20})
          .map(declared -> Integer.toString((declared[0] << 16 | (declared[1] & 0x7ff)) + 4))
          .toList();
  private static final List<String> SMALL = words("-7 -3 -2 -1 0 1 1 2 2 3 4 5 6 8 12 18 19 30");
  private static final List<String> POSITIONS =
      Stream.concat(SMALL.stream(), Stream.of("2147483647", "-2147483648")).toList();
  private static final List<String> PATTERNS =
      words(
          "% %% _ a% %a %a% a_ _b% %a_b% %a%b% a%b %_%_ %é% %\\%% %\\_ \\a% %\\ %ab%ab% _%😀 %B__"
              + " A%");

  /** The arguments that must come from a list of their own, by function and position. */
  private static final Map<String, List<String>> SPECIAL =
      Map.ofEntries(
          Map.entry("extract 0", UNITS),
          Map.entry("date_part 0", UNITS),
          Map.entry("date_trunc 0", UNITS),
          Map.entry("date_trunc 2", ZONES),
          Map.entry("timezone 0", ZONES),
          Map.entry("to_char 1", TEMPLATES),
          Map.entry("numeric 1", NUMERIC_TYPMODS),
          Map.entry("round 1", SMALL),
          Map.entry("timestamp 1", SMALL),
          Map.entry("timestamptz 1", SMALL),
          Map.entry("trunc 1", SMALL),
          Map.entry("lpad 1", SMALL),
          Map.entry("rpad 1", SMALL),
          Map.entry("bpchar 1", SMALL),
          Map.entry("varchar 1", SMALL),
          Map.entry("make_date 0", words("2024 1900 0 -44 1")),
          Map.entry("make_date 1", SMALL),
          Map.entry("make_date 2", POSITIONS));

  private final Oracle oracle = new Oracle();
  private final Random random = new Random(Samples.SEED);
  private final Samples samples = new Samples(oracle, random);

  private record Function(Routine routine, List<Type> arguments, Type result) {
    String key() {
      return Kernels.keyOf(routine.name(), routine.source());
    }
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }

  @AfterEach
  void close() {
    oracle.close();
  }

  @Test
  void everyKernelGivesPostgresValuesAndErrors() {
    assertThat(compareAll(functions())).containsAll(Kernels.keys());
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/New_York", "Australia/Lord_Howe", "America/Sao_Paulo"})
  void kernelsFollowTheSessionsZone(String zone) {
    List<Function> zoned =
        functions().stream()
            .filter(f -> f.routine().stable())
            .filter(f ->
                Stream.concat(f.arguments().stream(), Stream.of(f.result()))
                    .anyMatch(type -> type.kind() == Kind.TIMESTAMPTZ))
            .toList();
    oracle.execute("SET TimeZone = '" + zone + "'");
    assertThat(compareAll(zoned)).contains("timestamptz_pl_interval", "timestamptz_trunc");
  }

  /** Returns the keys of the kernels that computed a fair number of values themselves. */
  private Set<String> compareAll(List<Function> functions) {
    var comparer = new Comparer(oracle, random);
    Set<String> exercised = new HashSet<>();
    for (Function function : functions) {
      int computed = compare(comparer, function, -1, "");
      for (int i = 0; i < function.arguments().size() && function.arguments().size() > 1; i++) {
        List<String> pool = pool(function, i);
        boolean each =
            pool.equals(UNITS)
                || pool.equals(TEMPLATES)
                || pool.equals(NUMERIC_TYPMODS)
                || pool.equals(PATTERNS)
                || (pool.equals(ZONES) && function.arguments().size() == 2);
        for (String constant : each ? pool : List.of(samples.pick(pool))) {
          computed += compare(comparer, function, i, constant);
        }
      }
      if (computed >= ROWS / 20) {
        exercised.add(function.key());
      }
    }
    comparer.assertNoDifferences();
    return exercised;
  }

  private int compare(Comparer comparer, Function function, int constantAt, String constant) {
    List<Column> layout = new ArrayList<>();
    List<Expr> arguments = new ArrayList<>();
    List<String> sql = new ArrayList<>();
    List<List<@Nullable String>> columns = new ArrayList<>();
    for (int i = 0; i < function.arguments().size(); i++) {
      Type type = function.arguments().get(i);
      layout.add(new Column(i, "c" + i, type));
      arguments.add(i == constantAt ? new Expr.Const(type, constant) : layout.getLast());
      // PostgreSQL gets the constant as a column too, so that it is not folded.
      sql.add("c" + i);
      columns.add(
          i == constantAt
              ? Collections.nCopies(ROWS, constant)
              : samples.column(pool(function, i), ROWS));
    }
    var call = new Expr.Call(function.routine(), arguments, function.result(), Collation.C);
    if (!new EngineCapabilities().evaluates(call, comparer.settings())) {
      return 0;
    }
    String text =
        "pg_catalog.\"%s\"(%s)".formatted(function.routine().name(), String.join(", ", sql));
    return comparer.compare(call, text, layout, columns);
  }

  private List<String> pool(Function function, int argument) {
    String name = function.routine().name();
    Type type = function.arguments().get(argument);
    if (name.endsWith("like") && argument == 1) {
      return PATTERNS;
    }
    boolean isPosition =
        type.kind() == Kind.INT4 && function.arguments().getFirst().kind().isText();
    List<String> usual = isPosition ? POSITIONS : samples.of(type);
    return type.kind() == Kind.TIME ? usual : SPECIAL.getOrDefault(name + " " + argument, usual);
  }

  private List<Function> functions() {
    Map<Integer, Type> types =
        oracle.rows("SELECT oid, typname FROM pg_type WHERE typnamespace = 11").stream()
            .map(row -> row.split("\\|"))
            .map(row -> Samples.type(Integer.parseInt(row[0]), row[1]))
            .collect(Collectors.toMap(Type::oid, type -> type));
    List<Function> functions = new ArrayList<>();
    for (String row :
        oracle.rows(
            "SELECT oid, proname, proisstrict, provolatile, prorettype, proargtypes, prosrc FROM"
                + " pg_proc WHERE pronamespace = 11 AND prokind = 'f' AND pronargs > 0 ORDER BY"
                + " oid")) {
      String[] field = row.split("\\|", 7);
      var routine =
          new Routine(
              Integer.parseInt(field[0]),
              field[1],
              field[6],
              field[2].equals("t"),
              field[3].equals("s"),
              null,
              false,
              false);
      if (Kernels.keys().contains(Kernels.keyOf(routine.name(), routine.source()))) {
        List<Type> arguments =
            words(field[5]).stream()
                .flatMap(oid -> actual(types.get(Integer.parseInt(oid))))
                .toList();
        functions.add(new Function(routine, arguments, types.get(Integer.parseInt(field[4]))));
      }
    }
    return functions;
  }

  /** Real types for the pseudo-types {@code "any"} and {@code anynonarray}. */
  private static Stream<Type> actual(Type declared) {
    return switch (declared.oid()) {
      case 2276 -> Stream.of(Type.TEXT, Type.NUMERIC, Type.BOOL, Type.TIMESTAMPTZ, Type.FLOAT4);
      case 2776 -> Stream.of(Type.DATE);
      default -> Stream.of(declared);
    };
  }
}
