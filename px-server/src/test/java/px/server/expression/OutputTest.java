package px.server.expression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import px.catalog.Unsupported;
import px.executor.output.RowEncoder;
import px.executor.output.RowFormat;
import px.executor.replica.ValueReader;
import px.executor.vector.Batch;
import px.executor.vector.Constants;
import px.executor.vector.VectorBuilder;
import px.plan.SessionSettings;
import px.plan.Type;
import px.plan.value.ValueBuffer;
import px.server.testing.Unchecked;
import px.server.testing.Vectors;

/** The engine's text and binary forms against those in the messages of PostgreSQL's COPY. */
class OutputTest {
  private static final int FLOATS = Integer.getInteger("px.floats", 20_000);
  private static final int BINARY_HEADER = 19;
  private static final RowFormat TEXT = new RowFormat.CopyText('\t', "\\N", List.of());
  private static final RowFormat BINARY = new RowFormat.CopyBinary();
  private static final List<Type> TYPES =
      List.of(
          Type.BOOL,
          Type.INT2,
          Type.INT4,
          Type.INT8,
          Type.FLOAT4,
          Type.FLOAT8,
          Type.NUMERIC,
          Type.TEXT,
          Samples.type(1042, "bpchar"),
          Type.DATE,
          Type.TIME,
          Type.TIMESTAMP,
          Type.TIMESTAMPTZ,
          Type.INTERVAL,
          Samples.type(2950, "uuid"),
          Type.BYTEA);

  private final Oracle oracle = new Oracle();
  private final Random random = new Random(Samples.SEED);
  private final Samples samples = new Samples(oracle, random);

  @AfterEach
  void close() {
    oracle.close();
  }

  @Test
  void everyKindIsWrittenInEveryFormat() {
    for (Type type : TYPES) {
      List<@Nullable String> values = withNull(samples.of(type));
      compare(type, values, TEXT, "");
      compare(type, values, BINARY, "(FORMAT binary)");
      compare(
          type,
          values,
          new RowFormat.CopyText('-', "", List.of("v")),
          "(DELIMITER '-', NULL '', HEADER)");
      compare(
          type,
          values,
          new RowFormat.CopyCsv(',', "", List.of("v"), '"', '"', Set.of()),
          "(FORMAT csv, HEADER)");
      compare(
          type,
          values,
          new RowFormat.CopyCsv('1', "a", List.of(), '%', '\\', Set.of()),
          "(FORMAT csv, DELIMITER '1', NULL 'a', QUOTE '%', ESCAPE '\\')");
      compare(
          type,
          values,
          new RowFormat.CopyCsv(',', "", List.of(), '"', '"', Set.of(0)),
          "(FORMAT csv, FORCE_QUOTE *)");
    }
    compare(Type.TEXT, List.of("\\.", "\b\f\r\013\001"), TEXT, "");
    compare(
        Type.TEXT,
        List.of("\\.", "\r"),
        new RowFormat.CopyCsv(',', "", List.of(), '"', '"', Set.of()),
        "(FORMAT csv)");
    compare(Type.TEXT, List.of(), BINARY, "(FORMAT binary)");
  }

  @Test
  void compactNumericsAreWrittenAsWideOnesAre() {
    for (String value : samples.of(Type.NUMERIC)) {
      compare(Type.NUMERIC, List.of(value), TEXT, "");
      compare(Type.NUMERIC, List.of(value), BINARY, "(FORMAT binary)");
    }
    compare(Type.NUMERIC, List.of("1", "1.0", "-2.500", "0", "0.00001"), BINARY, "(FORMAT binary)");
  }

  @Test
  void binaryValuesAreReadBack() {
    for (Type type : TYPES) {
      List<String> values = samples.of(type);
      List<byte[]> messages = copy(type, new ArrayList<>(values), "(FORMAT binary)");
      for (int i = 0; i < values.size(); i++) {
        byte[] message = messages.get(i);
        int start = (i == 0 ? BINARY_HEADER : 0) + Short.BYTES + Integer.BYTES;
        byte[] field = Arrays.copyOfRange(message, start, message.length);
        var read = new VectorBuilder(type.kind());
        new ValueReader(type).read(field, 0, field.length, read);
        assertThat(Vectors.text(type, read.vector(), 0)).isEqualTo(values.get(i));
      }
    }
  }

  @Test
  void floatsPrintTheirShortestForm() {
    List<@Nullable String> doubles = new ArrayList<>();
    List<@Nullable String> reals = new ArrayList<>();
    for (int i = 0; i < FLOATS; i++) {
      // Short significands and powers of two are where the rounding interval's ends matter.
      long bits = random.nextLong() & (-1L << (i % 2 == 0 ? 0 : random.nextInt(64)));
      doubles.add(Double.toString(Double.longBitsToDouble(bits)));
      doubles.add(random.nextInt(1, 10_000) + "e" + random.nextInt(-30, 30));
      reals.add(Float.toString(Float.intBitsToFloat((int) (bits >> 32))));
      reals.add(random.nextInt(1, 10_000) + "e" + random.nextInt(-12, 12));
    }
    compare(Type.FLOAT8, doubles, TEXT, "");
    compare(Type.FLOAT4, reals, TEXT, "");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "extra_float_digits=0",
        "extra_float_digits=-3",
        "extra_float_digits=-15",
        "bytea_output=escape",
        "IntervalStyle=postgres_verbose",
        "IntervalStyle=sql_standard",
        "IntervalStyle=iso_8601",
        "DateStyle=SQL, MDY",
        "DateStyle=SQL, DMY",
        "DateStyle=German, YMD",
        "DateStyle=Postgres, MDY",
        "DateStyle=Postgres, DMY"
      })
  void textFollowsTheSettings(String assignment) {
    String[] setting = assignment.split("=");
    Map<String, String> values = new HashMap<>(oracle.settings().values());
    values.put(setting[0], setting[1]);
    // The driver hangs up on a DateStyle that is not ISO, so only a function may have it.
    oracle.execute(
        "CREATE FUNCTION pg_temp.printed(anyelement) RETURNS text LANGUAGE sql SET %s = '%s' AS 'SELECT concat($1)'"
            .formatted(setting[0], setting[1]));
    for (Type type :
        List.of(Type.FLOAT4, Type.FLOAT8, Type.BYTEA, Type.INTERVAL, Type.DATE, Type.TIMESTAMP)) {
      List<@Nullable String> inputs = new ArrayList<>(samples.of(type));
      List<String> actual =
          encode(type, inputs, RowFormat.DataRows.TEXT, new SessionSettings(values)).stream()
              .map(row -> new String(row, 6, row.length - 6, UTF_8))
              .toList();
      assertThat(actual)
          .isEqualTo(oracle.select("pg_temp.printed(c0::" + type.sqlName() + ")", List.of(inputs)));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "America/New_York",
        "Europe/Amsterdam",
        "Africa/Casablanca",
        "Pacific/Apia",
        "CET",
        "<+0330>-03:30",
        "AAA3BBB,M3.2.0,M11.1.0"
      })
  void instantsFollowTheServersZoneRules(String zone) {
    List<@Nullable String> instants = new ArrayList<>(samples.of(Type.TIMESTAMPTZ));
    for (String year : List.of("1916", "1940", "2023", "2424", "31024")) {
      instants.addAll(
          oracle.rows(
              "SELECT timestamptz '%s-01-01' + g * interval '7 hours' FROM generate_series(0, 1250) g"
                  .formatted(year)));
    }
    oracle.execute("SET TimeZone = '" + zone + "'");
    compare(Type.TIMESTAMPTZ, instants, TEXT, "");
  }

  @Test
  void jsonAndArraysAreSentInBinaryFromTheirText() {
    compareOpaque(3802, "jsonb", "{\"a\": [1.50, null]}");
    compareOpaque(114, "json", "{\"a\" :1}");
    compareOpaque(1007, "_int4", "{}", "{1,NULL,-3}", "{{1,2,3},{4,5,6}}", "[-1:0][5:5]={{1},{2}}");
    compareOpaque(1009, "_text", "{a,\"b c\",\"\",\"NULL\",NULL,\"{\\\"\\\\,\",é}");
    compareOpaque(1231, "_numeric", "{1.50,NaN,2}");
    compareOpaque(1185, "_timestamptz", "{\"2024-01-01 10:00:00+00\",infinity}");
    compareOpaque(3807, "_jsonb", "{\"{\\\"a\\\": 1}\",\"null\"}");
  }

  @Test
  void whatCannotBeWrittenIsRefusedBeforehand() {
    Map<String, String> values = new HashMap<>(oracle.settings().values());
    values.put("DateStyle", "German, DMY");
    var settings = new SessionSettings(values);
    assertThatThrownBy(() -> RowEncoder.check(List.of(Type.TIMESTAMPTZ), TEXT, settings))
        .isInstanceOf(Unsupported.class)
        .hasMessageContaining("DateStyle");
    for (Type type : List.of(Samples.type(869, "inet"), Samples.type(1182, "_date"))) {
      RowEncoder.check(List.of(type), TEXT, settings);
      assertThatThrownBy(() -> RowEncoder.check(List.of(type), BINARY, settings))
          .isInstanceOf(Unsupported.class)
          .hasMessageContaining("binary");
    }
  }

  private void compareOpaque(int oid, String name, String... values) {
    compare(Samples.type(oid, name), withNull(List.of(values)), BINARY, "(FORMAT binary)");
  }

  private static List<@Nullable String> withNull(List<String> values) {
    List<@Nullable String> all = new ArrayList<>(values);
    all.add(null);
    return all;
  }

  private void compare(Type type, List<@Nullable String> values, RowFormat format, String options) {
    List<byte[]> expected = copy(type, values, options);
    List<byte[]> actual = encode(type, values, format, oracle.settings());
    assertThat(actual).hasSameSizeAs(expected);
    for (int i = 0; i < expected.size(); i++) {
      assertThat(new String(actual.get(i), ISO_8859_1))
          .as("%s %s", type.sqlName(), options)
          .isEqualTo(new String(expected.get(i), ISO_8859_1));
    }
  }

  /** The bodies of PostgreSQL's CopyData messages. */
  private List<byte[]> copy(Type type, List<@Nullable String> values, String options) {
    String array =
        values.stream()
            .map(v ->
                v == null ? "NULL" : "\"" + v.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
            .collect(Collectors.joining(",", "$v${", "}$v$"));
    String sql =
        "COPY (SELECT t::%s AS v FROM unnest(%s::text[]) t) TO STDOUT %s"
            .formatted(type.sqlName(), array, options);
    return Unchecked.get(() -> {
      CopyOut copy = oracle.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
      List<byte[]> messages = new ArrayList<>();
      for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
        messages.add(message);
      }
      return messages;
    });
  }

  /** The bodies of the engine's messages. */
  private List<byte[]> encode(
      Type type, List<@Nullable String> values, RowFormat format, SessionSettings settings) {
    var builder = new VectorBuilder(type.kind());
    values.forEach(value -> Constants.append(type, value, builder));
    var encoder = new RowEncoder(List.of(type), format, settings, () -> oracle);
    var out = new ValueBuffer();
    encoder.begin(out);
    encoder.encode(Batch.of(List.of(builder.vector()), values.size()), 0, values.size(), out);
    encoder.end(out);
    List<byte[]> bodies = new ArrayList<>();
    for (ByteBuffer messages = ByteBuffer.wrap(out.toByteArray()); messages.hasRemaining(); ) {
      assertThat((char) messages.get()).isEqualTo(format instanceof RowFormat.DataRows ? 'D' : 'd');
      bodies.add(new byte[messages.getInt() - Integer.BYTES]);
      messages.get(bodies.getLast());
    }
    return bodies;
  }
}
