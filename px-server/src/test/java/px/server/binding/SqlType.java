package px.server.binding;

import java.util.List;

/**
 * The types of random expressions, each with its literals and the forms that give one. In a form,
 * {@code {INT}} stands for any expression of that type and {@code {T}} for one of the form's own.
 *
 * <p>No form can fail, since whether an error is reached may depend on the plan.
 */
enum SqlType {
  INT(
      "0, 1, 2, 3, (-1), 7, 10, 50, 2::smallint, 5::bigint",
      """
      ({INT} + {INT})
      ({INT} - {INT})
      ({INT} % 1000 * 3)
      ({INT} % 100 * ({INT} % 100))
      ({INT} / nullif({INT}, 0))
      ({INT} % 5)
      (- {INT})
      abs({INT})
      {INT}::bigint
      {BOOL}::int
      length({TEXT})
      strpos({TEXT}, 'a')
      ({NUMERIC} % 1000)::int
      ({DATE} - {DATE})
      extract(month FROM {DATE})::int
      """),
  NUMERIC(
      "0.0, 1.5, (-2.25), 10.00, 0.001, 123456789012345678901.5",
      """
      ({NUMERIC} + {NUMERIC})
      ({NUMERIC} - {INT})
      ({NUMERIC} * {NUMERIC})
      ({NUMERIC} / nullif({NUMERIC}, 0))
      ({INT} / 7.0)
      {INT}::numeric
      round({NUMERIC}, 1)
      trunc({NUMERIC})
      abs({NUMERIC})
      ceil({NUMERIC})
      extract(year FROM {DATE})
      extract(dow FROM {TIMESTAMP})
      extract(hour FROM {TIMESTAMPTZ})
      """),
  FLOAT(
      "0::float8, 0.25::float8, 2.5::float8, (-3)::float8",
      """
      ({FLOAT} + {FLOAT})
      ({FLOAT} - {NUMERIC})
      ({FLOAT} * 0.5)
      ({FLOAT} / 3)
      {INT}::float8
      floor({FLOAT})
      sqrt(abs({FLOAT}))
      """),
  TEXT(
      "''::text, 'a'::text, 'B'::text, 'ab'::text, 'é'::text",
      """
      ({TEXT} || {TEXT})
      ({TEXT} || {INT})
      substr({TEXT}, 2)
      substring({TEXT} FROM 1 FOR 2)
      left({TEXT}, 1)
      replace({TEXT}, 'a', 'xy')
      trim({TEXT})
      {NUMERIC}::text
      {CHAR}::text
      """),
  CHAR("'a'::char(3), 'B'::char(3)", ""),
  DATE(
      "date '2024-02-29', date '2023-12-31', date '2024-03-10'",
      """
      ({DATE} + ({INT} % 400)::int)
      ({DATE} - 30)
      {TIMESTAMP}::date
      {TIMESTAMPTZ}::date
      """),
  TIMESTAMP(
      "timestamp '2024-03-10 02:30', timestamp '2024-01-31 12:00:00.5'",
      """
      ({TIMESTAMP} + interval '1 month')
      ({DATE} - interval '36 hours')
      date_trunc('month', {TIMESTAMP})
      ({TIMESTAMPTZ} AT TIME ZONE 'UTC')
      """),
  TIMESTAMPTZ(
      "timestamptz '2024-03-10 07:00+00', timestamptz '2024-03-09 12:00'",
      """
      ({TIMESTAMPTZ} + interval '1 day')
      date_trunc('day', {TIMESTAMPTZ})
      {TIMESTAMP}::timestamptz
      """),
  ENUM("'low'::level, 'high'::level", ""),
  BOOL(
      "true, false",
      """
      ({BOOL} AND {BOOL})
      ({BOOL} OR {BOOL})
      (NOT {BOOL})
      ({BOOL} IS NOT TRUE)
      ({INT} = {INT})
      ({INT} < {INT})
      ({INT} <> {INT})
      ({INT} > 5)
      ({INT} IS NULL)
      ({INT} IS DISTINCT FROM {INT})
      ({INT} BETWEEN 2 AND {INT})
      ({INT} IN (1, 2, 3, 10))
      ({INT} NOT IN (0, {INT}))
      ({INT} >= {NUMERIC})
      ({NUMERIC} <= {NUMERIC})
      ({FLOAT} > {INT})
      ({TEXT} = {TEXT})
      ({TEXT} COLLATE "C" < {TEXT})
      ({TEXT} IS NOT NULL)
      ({TEXT} LIKE '%a%')
      ({TEXT} NOT LIKE '_b%')
      ({TEXT} IN ('a', 'ab', ''))
      ({CHAR} = 'a ')
      ({DATE} < {DATE})
      ({DATE} >= {TIMESTAMP})
      ({TIMESTAMPTZ} > {TIMESTAMPTZ})
      ({ENUM} > 'low')
      (({INT}, {DATE}) < ({INT}, {DATE}))
      """);

  private static final String FOR_EVERY_TYPE =
      """
      CASE WHEN {BOOL} THEN {T} ELSE {T} END
      CASE {INT} WHEN 1 THEN {T} WHEN 2 THEN {T} END
      coalesce({T}, {T})
      nullif({T}, {T})
      """;

  private final String literals;
  private final String forms;

  SqlType(String literals, String forms) {
    this.literals = literals;
    this.forms = forms;
  }

  List<String> literals() {
    return List.of(literals.split(", "));
  }

  List<String> forms() {
    boolean hasGreatest = this != TEXT && this != CHAR && this != NUMERIC && this != FLOAT;
    return (forms + FOR_EVERY_TYPE + (hasGreatest ? "greatest({T}, {T})" : "")).lines().toList();
  }

  /**
   * The value in a form that equal values share. Which of 1.0 and 1.00, or of 0 and -0, stands for
   * a group is up to the plan.
   */
  String canonical(String sql) {
    return switch (this) {
      case NUMERIC -> "round(" + sql + ", 3)";
      case FLOAT -> "(" + sql + " + 0)";
      default -> sql;
    };
  }
}
