package px.server.rehearsal;

import static px.server.rehearsal.SampleTables.Shape.ASCENDING;
import static px.server.rehearsal.SampleTables.Shape.NULLABLE;
import static px.server.rehearsal.SampleTables.Shape.RANDOM;
import static px.server.rehearsal.SampleTables.Shape.UNIQUE;

import com.google.common.base.Strings;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import px.catalog.Attribute;
import px.catalog.Catalog;
import px.catalog.Index;
import px.catalog.PgCollation;
import px.catalog.Relation;
import px.catalog.Statistics;
import px.executor.cache.Chunk;
import px.executor.scan.ChunkTables;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Type;

/** Made-up tables with the common types, in every form that the cache stores. */
final class SampleTables {
  static final String SCHEMA = "px rehearsal";

  private static final int FIRST_OID = -100;
  private static final int ROWS_PER_BLOCK = 32;
  private static final int ROWS_PER_RUN = 12_000;
  private static final int BPCHAR = 1042;
  private static final int UUID = 2950;
  private static final int UUID_BYTES = 16;
  private static final int CENTS = 2;
  private static final int FIRST_DAY = 7305;
  private static final long MICROS_PER_MINUTE = 60_000_000;
  private static final List<String> WORDS =
      List.of(
          "amber", "brisk", "cedar", "dusk", "ember", "fjord", "grove", "heath", "isle", "jade");

  enum Shape {
    UNIQUE,
    ASCENDING,
    RANDOM,
    NULLABLE
  }

  private record Field(String name, int type, Shape shape, int distinct) {}

  private record Table(String name, int rows, List<Field> fields) {}

  private static final List<Table> TABLES =
      List.of(
          new Table(
              "sales",
              120_000,
              List.of(
                  new Field("ticket", Type.INT8.oid(), ASCENDING, 36_000),
                  new Field("item", Type.INT4.oid(), RANDOM, 72_000),
                  new Field("shop", Type.INT4.oid(), RANDOM, 2_000),
                  new Field("sold", Type.DATE.oid(), RANDOM, 1_500),
                  new Field("paid", Type.DATE.oid(), RANDOM, 1_500),
                  new Field("units", Type.INT4.oid(), RANDOM, 40),
                  new Field("price", Type.NUMERIC.oid(), RANDOM, 5_000_000),
                  new Field("rebate", Type.NUMERIC.oid(), RANDOM, 20),
                  new Field("weight", Type.FLOAT8.oid(), NULLABLE, 10_000),
                  new Field("flag", BPCHAR, RANDOM, 3),
                  new Field("channel", Type.TEXT.oid(), RANDOM, 6))),
          new Table(
              "tickets",
              36_000,
              List.of(
                  new Field("id", Type.INT8.oid(), UNIQUE, 36_000),
                  new Field("buyer", Type.INT4.oid(), NULLABLE, 12_000),
                  new Field("opened", Type.TIMESTAMPTZ.oid(), ASCENDING, 2_000_000),
                  new Field("total", Type.NUMERIC.oid(), RANDOM, 60_000),
                  new Field("state", Type.TEXT.oid(), NULLABLE, 5),
                  new Field("token", UUID, ASCENDING, 12_000),
                  new Field("remark", Type.TEXT.oid(), RANDOM, 1_000_000_000))),
          new Table(
              "items",
              72_000,
              List.of(
                  new Field("id", Type.INT4.oid(), UNIQUE, 72_000),
                  new Field("name", Type.TEXT.oid(), RANDOM, 100_000),
                  new Field("brand", BPCHAR, RANDOM, 30),
                  new Field("size", Type.INT2.oid(), RANDOM, 60))),
          new Table(
              "shops",
              2_000,
              List.of(
                  new Field("id", Type.INT4.oid(), UNIQUE, 2_000),
                  new Field("name", BPCHAR, UNIQUE, 2_000),
                  new Field("town", Type.TEXT.oid(), RANDOM, 20),
                  new Field("rent", Type.NUMERIC.oid(), NULLABLE, 900_000))));

  private SampleTables() {}

  /** Adds them to a view of a real catalog, which has the types and functions. */
  static void describeIn(Catalog catalog) {
    for (Table table : TABLES) {
      List<Attribute> columns = new ArrayList<>();
      Map<String, Statistics.ColumnStatistics> statistics = new HashMap<>();
      for (Field field : table.fields) {
        int collation = Type.kindOf(field.type).isText() ? PgCollation.C : 0;
        boolean notNull = field.shape != NULLABLE;
        columns.add(
            new Attribute(columns.size() + 1, field.name, field.type, -1, collation, notNull));
        statistics.put(
            field.name,
            new Statistics.ColumnStatistics(
                0,
                Long.BYTES,
                Math.min(field.distinct, table.rows),
                List.of(),
                List.of(),
                List.of()));
      }
      List<Index> key =
          table.fields.getFirst().shape == UNIQUE
              ? List.of(new Index("btree", List.of(1), true, true, false))
              : List.of();
      catalog.suppose(
          Relation.plainTable(oid(table), SCHEMA, table.name, columns, key),
          new Statistics(table.rows, table.rows / ROWS_PER_BLOCK, statistics));
    }
  }

  /** With at most so many rows in each. */
  static ChunkTables generate(int mostRows) {
    var random = new SplittableRandom(1);
    Map<Integer, List<Map<String, Chunk>>> tables = new HashMap<>();
    for (Table table : TABLES) {
      List<Map<String, Chunk>> runs = new ArrayList<>();
      int rows = Math.min(mostRows, table.rows);
      for (int first = 0; first < rows; first += ROWS_PER_RUN) {
        int count = Math.min(ROWS_PER_RUN, rows - first);
        Map<String, Chunk> run = new HashMap<>();
        for (Field field : table.fields) {
          Vector values = values(table, field, first, count, random);
          // The cache holds chunks both as they were read and as they are tuned for use.
          run.put(
              field.name,
              runs.size() % 2 == 0
                  ? Chunk.compressed(values, count)
                  : Chunk.of(values, count).indexed());
        }
        runs.add(run);
      }
      tables.put(oid(table), runs);
    }
    return new ChunkTables(tables);
  }

  private static int oid(Table table) {
    return FIRST_OID + TABLES.indexOf(table);
  }

  private static Vector values(
      Table table, Field field, int first, int count, SplittableRandom random) {
    var values = new VectorBuilder(Type.kindOf(field.type));
    for (long row = first; row < first + count; row++) {
      if (field.shape == NULLABLE && random.nextInt(16) == 0) {
        values.appendNull();
      } else if (field.shape == UNIQUE || field.shape == ASCENDING) {
        append(row * field.distinct / table.rows, values);
      } else {
        append(random.nextInt(field.distinct), values);
      }
    }
    return values.build();
  }

  private static void append(long number, VectorBuilder values) {
    switch (values.vector().kind()) {
      case NUMERIC -> values.appendDecimal(number, CENTS, CENTS);
      case FLOAT8 -> values.appendWord(Double.doubleToLongBits(number / 8.0));
      case DATE -> values.appendWord(FIRST_DAY + number);
      case TIMESTAMPTZ -> values.appendWord(number * MICROS_PER_MINUTE);
      case UUID ->
          values.appendBytes(
              ByteBuffer.allocate(UUID_BYTES).putLong(number).array(), 0, UUID_BYTES);
      case TEXT -> appendText(spelled(number), values);
      case BPCHAR -> appendText(Strings.padEnd(spelled(number), 12, ' '), values);
      default -> values.appendWord(number);
    }
  }

  /** A word for each digit. */
  private static String spelled(long number) {
    String last = WORDS.get((int) (number % WORDS.size()));
    return number < WORDS.size() ? last : spelled(number / WORDS.size()) + " " + last;
  }

  private static void appendText(String text, VectorBuilder values) {
    values.appendBytes(text.getBytes(StandardCharsets.US_ASCII), 0, text.length());
  }
}
