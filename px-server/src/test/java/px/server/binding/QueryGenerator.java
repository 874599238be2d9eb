package px.server.binding;

import static px.server.binding.SqlType.BOOL;
import static px.server.binding.SqlType.INT;
import static px.server.binding.SqlType.NUMERIC;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a random query whose rows SQL fixes, whatever the plan. The seed decides which. */
public final class QueryGenerator {
  /** Three tables alike but for their size; the pages are nearly empty, to make many granules. */
  public static final String SCHEMA =
      """
      CREATE TYPE level AS ENUM ('low', 'medium', 'high');
      CREATE TABLE big (id int PRIMARY KEY, k int, s smallint NOT NULL, b bigint, n numeric(9, 2), u numeric,
        f float8, t text, v varchar(8), c char(3), d date, ts timestamp, tz timestamptz, e level, o boolean)
        WITH (fillfactor = 10);
      CREATE TABLE mid (LIKE big INCLUDING INDEXES) PARTITION BY RANGE (id);
      CREATE TABLE mid_low PARTITION OF mid FOR VALUES FROM (1) TO (10);
      CREATE TABLE mid_rest PARTITION OF mid DEFAULT WITH (fillfactor = 10);
      CREATE TABLE tiny (LIKE big INCLUDING INDEXES);
      CREATE FUNCTION draw(g int, salt int, m int) RETURNS int LANGUAGE sql
        RETURN nullif((hashint4(g * 64 + salt) & 2147483647) % (m + 1 + m / 8), m) % m;
      CREATE FUNCTION made(count int, salt int) RETURNS SETOF big LANGUAGE sql AS $$
        SELECT id, nullif(draw(g, 1, 60), 9), id % 7 - 2, nullif(draw(g, 2, 12), 4) * (1 + id % 2 * 3000000000),
          nullif(draw(g, 3, 9), 1) * draw(g, 4, 9000) * 0.01 - 20, round(draw(g, 5, 10) / 4.0, id % 4),
          draw(g, 6, 14) / 4.0 - 1, (ARRAY['a', 'ab', 'B', '', 'é', 'banana', ' a '])[1 + draw(g, 7, 7)],
          (ARRAY['a', 'ab', 'Ab', 'zz'])[1 + draw(g, 8, 4)], (ARRAY['a', 'B', 'abc'])[1 + draw(g, 9, 3)],
          date '2023-12-25' + draw(g, 10, 15) * 6, timestamp '2024-03-08' + draw(g, 11, 14) * interval '6:45',
          timestamptz '2024-03-09 00:00+00' + draw(g, 12, 14) * interval '5 hours',
          (enum_range(NULL::level))[1 + draw(g, 13, 3)], draw(g, 14, 4) > 1
        FROM generate_series(1, count) id, LATERAL (SELECT id + salt) s (g) $$;
      INSERT INTO big SELECT * FROM made(300, 0);
      INSERT INTO mid SELECT * FROM made(70, 1000);
      INSERT INTO tiny SELECT * FROM made(9, 2000);
      ANALYZE;
      """;

  private static final List<Value> TABLE_COLUMNS =
      Stream.of(
              "id INT, k INT, s INT, b INT, n NUMERIC, u NUMERIC, f FLOAT, t TEXT, v TEXT, c CHAR,"
                  + " d DATE, ts TIMESTAMP, tz TIMESTAMPTZ, e ENUM, o BOOL")
          .flatMap(list -> Stream.of(list.split(", ")))
          .map(column -> column.split(" "))
          .map(parts -> new Value(parts[0], SqlType.valueOf(parts[1])))
          .toList();

  private static final Pattern HOLE = Pattern.compile("\\{(\\w+)}");

  /** An expression and its type. */
  private record Value(String sql, SqlType type) {}

  /**
   * A FROM clause, or one item of it.
   *
   * @param keys columns with many distinct values, so that joining on them keeps results small
   * @param identity columns that tell all rows apart; empty if none are known to
   */
  private record From(String sql, List<Value> values, List<String> keys, List<String> identity) {}

  private final SplittableRandom random;
  private final List<String> commonTables = new ArrayList<>();
  private final Map<String, List<SqlType>> commonTypes = new LinkedHashMap<>();
  private int names;

  /** How many more subqueries the query may have, which bounds PostgreSQL's time for it. */
  private int subqueries = 3;

  private QueryGenerator(long seed) {
    this.random = new SplittableRandom(seed);
  }

  public static String query(long seed) {
    QueryGenerator generator = new QueryGenerator(seed);
    List<SqlType> types = generator.types();
    String body = generator.query(types, 2, List.of(), false);
    return generator.commonTables.isEmpty()
        ? body
        : "WITH " + String.join(",\n", generator.commonTables) + "\n" + body;
  }

  /** The first column of every query is an integer, by which others can join to it. */
  private List<SqlType> types() {
    return concat(List.of(INT), several(1, 3, this::type));
  }

  private SqlType type() {
    return chance(35) ? pick(List.of(INT, NUMERIC)) : pick(List.of(SqlType.values()));
  }

  private String query(List<SqlType> types, int depth, List<Value> outer, boolean canonical) {
    boolean combined = depth > 0 && chance(12);
    boolean limited = chance(15);
    String sql =
        select(types, combined ? depth - 1 : depth, outer, canonical || combined || limited);
    if (combined) {
      sql += pick(List.of("\nUNION", "\nUNION", "\nINTERSECT", "\nEXCEPT"));
      sql += (chance(50) ? " ALL " : " ") + select(types, depth - 1, outer, true);
    }
    if (limited) {
      List<String> positions =
          new ArrayList<>(
              IntStream.rangeClosed(1, types.size()).mapToObj(i -> i + direction()).toList());
      Collections.shuffle(positions, random);
      sql += " ORDER BY " + String.join(", ", positions) + " LIMIT " + random.nextInt(25);
      sql += chance(25) ? " OFFSET " + random.nextInt(5) : "";
    }
    return sql;
  }

  private String select(List<SqlType> types, int depth, List<Value> outer, boolean canonical) {
    int split = types.lastIndexOf(INT);
    if (split > 0 && depth > 0 && outer.isEmpty() && chance(12)) {
      return allColumnsOfJoin(types.subList(0, split), types.subList(split, types.size()));
    }
    return block(types, depth, outer, canonical);
  }

  private String block(List<SqlType> types, int depth, List<Value> outer, boolean canonical) {
    From from = from(depth, outer);
    List<Value> rows = concat(from.values(), chance(30) ? outer : List.of());
    List<String> conditions = new ArrayList<>(several(0, 1, () -> condition(rows, depth)));
    if (!outer.isEmpty()) {
      conditions.add(correlation(from, outer));
    }
    String clauses = "\nFROM " + from.sql();
    clauses += conditions.isEmpty() ? "" : "\nWHERE " + String.join(" AND ", conditions);
    List<Value> visible = rows;
    List<String> identity = from.identity();
    List<Value> preferred = new ArrayList<>();
    if (chance(40)) {
      List<Value> keys = several(0, 2, () -> key(from)).stream().distinct().toList();
      types.forEach(type -> preferred.add(aggregate(type, from.values(), "")));
      visible = concat(keys, preferred);
      identity = List.of();
      clauses += groupBy(keys);
      clauses += chance(20) ? "\nHAVING " + expression(BOOL, visible, 1) : "";
      preferred.addAll(keys);
    } else {
      preferred.add(new Value(pick(from.keys()), INT));
    }
    boolean distinct = chance(10);
    List<String> targets = new ArrayList<>();
    for (SqlType type : types) {
      String target = target(type, visible, preferred, identity, targets.isEmpty() ? 0 : depth);
      targets.add(
          (canonical || distinct ? type.canonical(target) : target) + " AS c" + targets.size());
    }
    String list = String.join(", ", targets);
    if (!distinct && canonical && chance(6)) {
      String order =
          IntStream.rangeClosed(1, types.size())
              .mapToObj(i -> i + direction())
              .collect(Collectors.joining(", "));
      return "SELECT * FROM (SELECT DISTINCT ON (1) %s%s ORDER BY %s) firsts"
          .formatted(list, clauses, order);
    }
    return "SELECT " + (distinct ? "DISTINCT " : "") + list + clauses;
  }

  /** No projection stands above this join to fix the order of its columns. */
  private String allColumnsOfJoin(List<SqlType> left, List<SqlType> right) {
    String renamed =
        IntStream.range(0, right.size())
            .mapToObj(i -> "c" + (left.size() + i))
            .collect(Collectors.joining(", "));
    return "SELECT * FROM (%s) l %s JOIN (%s) r (%s) ON c0 = c%d"
        .formatted(
            query(left, 0, List.of(), true),
            pick(List.of("INNER", "LEFT", "RIGHT", "FULL")),
            query(right, 0, List.of(), true),
            renamed,
            left.size());
  }

  private String target(
      SqlType type, List<Value> visible, List<Value> preferred, List<String> identity, int depth) {
    if (chance(10)) {
      return window(type, visible, identity);
    }
    boolean grouped = preferred.size() > 1;
    if (!grouped && depth > 0 && chance(10) && subqueries-- > 0) {
      return scalarSubquery(type, visible);
    }
    boolean plain = !ofType(preferred, type).isEmpty() && chance(grouped || depth == 0 ? 70 : 10);
    return plain ? pick(ofType(preferred, type)) : expression(type, visible, 2);
  }

  private Value key(From from) {
    Value column = chance(25) ? new Value(pick(from.keys()), INT) : pick(from.values());
    String sql = column.sql();
    if (column.type() == INT && chance(40)) {
      sql = "(" + sql + " % 4)";
    }
    return new Value(column.type().canonical(sql), column.type());
  }

  private String groupBy(List<Value> keys) {
    if (keys.isEmpty()) {
      return "\nGROUP BY ()";
    }
    String list = keys.stream().map(Value::sql).collect(Collectors.joining(", "));
    return "\nGROUP BY "
        + (chance(12) ? pick(List.of("ROLLUP", "CUBE")) + " (" + list + ")" : list);
  }

  /** With {@code over} it is a window function. */
  private Value aggregate(SqlType type, List<Value> values, String over) {
    List<String> forms =
        switch (type) {
          case INT ->
              List.of(
                  "count(*)@",
                  "count({T})@",
                  over.isEmpty() ? "count(DISTINCT {T})@" : "count({TEXT})@",
                  "(sum({T})@)::bigint",
                  "min({T})@",
                  "max({T})@");
          case NUMERIC ->
              List.of(
                  "sum({T})@",
                  "avg({T})@",
                  "avg({INT})@",
                  "max(round({T}, 2))@",
                  "var_pop({INT})@");
          // Sums of floats depend on their order unless they are exact.
          case FLOAT -> List.of("min({T} + 0)@", "sum(({INT} % 1000)::float8 / 4)@");
          case BOOL -> List.of("bool_and({T})@", "bool_or({T})@");
          default -> List.of("min({T})@", "max({T})@");
        };
    if (over.isEmpty() && chance(12)) {
      forms = orderedAggregates(type);
    }
    String sql =
        HOLE.matcher(pick(forms))
            .replaceAll(hole -> expression(holeType(hole, type), values, random.nextInt(2)));
    boolean overRows = values.stream().noneMatch(value -> value.sql().contains("("));
    String filter =
        overRows && chance(15) ? " FILTER (WHERE " + expression(BOOL, values, 1) + ")" : "";
    return new Value(sql.replace("@", filter + over), type);
  }

  private static List<String> orderedAggregates(SqlType type) {
    return switch (type) {
      case NUMERIC -> List.of("stddev_samp({T})@", "sum(DISTINCT round({T}, 1))@");
      case FLOAT -> List.of("percentile_cont(0.25) WITHIN GROUP (ORDER BY {INT})@");
      case TEXT -> List.of("string_agg(DISTINCT {T}, ',')@");
      default ->
          List.of(
              "percentile_disc(0.5) WITHIN GROUP (ORDER BY {T} DESC)@",
              "mode() WITHIN GROUP (ORDER BY {T})@");
    };
  }

  private String window(SqlType type, List<Value> values, List<String> identity) {
    String over = " OVER (" + (chance(60) ? "PARTITION BY " + pick(values).sql() : "");
    String order = " ORDER BY " + pick(values).sql() + direction();
    if (!identity.isEmpty() && chance(50)) {
      over += order + ", " + String.join(", ", identity);
      String frame =
          " ROWS BETWEEN %s PRECEDING AND %d FOLLOWING)"
              .formatted(pick(List.of("UNBOUNDED", "0", "2")), random.nextInt(3));
      String value = expression(type, values, 1);
      return switch (random.nextInt(type == INT ? 6 : 4)) {
        case 0 -> aggregate(type, values, over + frame).sql();
        case 1 ->
            pick(List.of("lag(", "lead(")) + value + ", " + random.nextInt(3) + ")" + over + ")";
        case 2 -> pick(List.of("first_value(", "last_value(")) + value + ")" + over + frame;
        case 3 -> "nth_value(" + value + ", 2)" + over + frame;
        case 4 -> "ntile(3)" + over + ")";
        default -> "row_number()" + over + ")";
      };
    }
    if (type == INT && chance(40)) {
      return pick(List.of("rank()", "dense_rank()")) + over + order + ")";
    }
    String range = " ORDER BY " + expression(INT, values, 1) + " + 0" + direction() + " RANGE ";
    String frame =
        pick(
            List.of(
                "",
                order,
                order + " GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP",
                order + " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
                range + "BETWEEN 3 PRECEDING AND 1 FOLLOWING"));
    return aggregate(type, values, over + frame + ")").sql();
  }

  private From from(int depth, List<Value> outer) {
    From from = item(depth, outer.isEmpty());
    int joins = outer.isEmpty() ? pick(List.of(0, 0, 1, 1, 2)) : pick(List.of(0, 0, 0, 1));
    for (int i = 0; i < joins; i++) {
      boolean lateral = depth > 0 && i == 0 && chance(8) && subqueries-- > 0;
      From next = lateral ? derived(0, from.values()) : item(depth, false);
      List<Value> both = concat(from.values(), next.values());
      String kind =
          pick(
              lateral
                  ? List.of("", " LEFT")
                  : List.of("", "", " LEFT", " LEFT", " RIGHT", " FULL"));
      boolean equality = kind.equals(" FULL") || !next.sql().startsWith("tiny") || chance(60);
      String on = pick(from.keys()) + (equality ? " = " : " < ") + pick(next.keys());
      on += chance(30) ? " AND " + expression(BOOL, both, 1) : "";
      from =
          new From(
              from.sql() + kind + " JOIN " + (lateral ? "LATERAL " : "") + next.sql() + " ON " + on,
              both,
              concat(from.keys(), next.keys()),
              from.identity().isEmpty() || next.identity().isEmpty()
                  ? List.of()
                  : concat(from.identity(), next.identity()));
    }
    return from;
  }

  private From item(int depth, boolean mayBeBig) {
    if (depth > 0 && chance(22) && subqueries-- > 0) {
      return chance(35) ? commonTable(depth - 1) : derived(depth - 1, List.of());
    }
    if (chance(4)) {
      return aliased("(SELECT * FROM generate_series(-1, 40, 3) c0)", List.of(INT));
    }
    return table(mayBeBig);
  }

  private From table(boolean mayBeBig) {
    String alias = "t" + ++names;
    String table = mayBeBig && chance(60) ? "big" : pick(List.of("mid", "mid", "tiny"));
    return new From(
        table + " " + alias,
        TABLE_COLUMNS.stream().map(c -> new Value(alias + "." + c.sql(), c.type())).toList(),
        List.of(alias + ".id", alias + ".k"),
        List.of(alias + ".id"));
  }

  private From derived(int depth, List<Value> outer) {
    List<SqlType> types = types();
    return aliased("(" + query(types, depth, outer, true) + ")", types);
  }

  private From commonTable(int depth) {
    if (commonTypes.isEmpty() || chance(40)) {
      List<SqlType> types = types();
      String body = query(types, depth, List.of(), true);
      commonTypes.put("w" + ++names, types);
      commonTables.add("w" + names + " AS (" + body + ")");
    }
    Map.Entry<String, List<SqlType>> table = pick(List.copyOf(commonTypes.entrySet()));
    return aliased(table.getKey(), table.getValue());
  }

  private From aliased(String sql, List<SqlType> types) {
    String alias = "s" + ++names;
    List<Value> columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> new Value(alias + ".c" + i, types.get(i)))
            .toList();
    return new From(sql + " " + alias, columns, List.of(alias + ".c0"), List.of());
  }

  private String correlation(From inner, List<Value> outer) {
    String equal = pick(inner.keys()) + " = " + leaf(INT, outer);
    return switch (random.nextInt(8)) {
      case 0 -> pick(inner.keys()) + " < " + leaf(INT, outer);
      case 1 -> "(" + equal + " OR " + expression(BOOL, inner.values(), 1) + ")";
      default -> equal;
    };
  }

  private String condition(List<Value> values, int depth) {
    if (depth == 0 || !chance(45) || subqueries-- <= 0) {
      return expression(BOOL, values, 1 + random.nextInt(2));
    }
    SqlType type = chance(70) ? INT : type();
    String value = expression(type, values, 1);
    List<Value> outer = chance(50) ? values : List.of();
    String test =
        switch (random.nextInt(4)) {
          case 0 ->
              pick(List.of("", "NOT ")) + "EXISTS (" + query(List.of(INT), 0, values, true) + ")";
          case 1 -> value + pick(List.of(" = ", " <> ")) + scalarSubquery(type, values);
          default ->
              value
                  + pick(List.of(" IN", " IN", " NOT IN", type == INT ? " > ALL" : " <> ANY"))
                  + " ("
                  + query(List.of(type), 0, outer, true)
                  + ")";
        };
    return chance(20) ? "(" + test + " OR " + expression(BOOL, values, 1) + ")" : test;
  }

  private String scalarSubquery(SqlType type, List<Value> outer) {
    From from = table(false);
    String where = chance(70) ? " WHERE " + correlation(from, outer) : "";
    if (chance(70)) {
      return "(SELECT "
          + aggregate(type, from.values(), "").sql()
          + " FROM "
          + from.sql()
          + where
          + ")";
    }
    return "(SELECT %s FROM %s%s ORDER BY %s LIMIT 1)"
        .formatted(
            expression(type, from.values(), 1), from.sql(), where, from.identity().getFirst());
  }

  private String expression(SqlType type, List<Value> values, int depth) {
    if (depth == 0 || (type != BOOL && chance(30))) {
      return leaf(type, values);
    }
    return HOLE.matcher(pick(type.forms()))
        .replaceAll(hole -> expression(holeType(hole, type), values, depth - 1));
  }

  private static SqlType holeType(MatchResult hole, SqlType own) {
    return hole.group(1).equals("T") ? own : SqlType.valueOf(hole.group(1));
  }

  private String leaf(SqlType type, List<Value> values) {
    List<String> columns = ofType(values, type);
    return pick(columns.isEmpty() || chance(12) ? type.literals() : columns);
  }

  private static List<String> ofType(List<Value> values, SqlType type) {
    return values.stream().filter(value -> value.type() == type).map(Value::sql).toList();
  }

  private String direction() {
    return pick(List.of("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"));
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <T> List<T> several(int least, int most, Supplier<T> maker) {
    return Stream.generate(maker).limit(random.nextInt(least, most + 1)).toList();
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
