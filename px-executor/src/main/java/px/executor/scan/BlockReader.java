package px.executor.scan;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import px.catalog.Unsupported;
import px.catalog.UserNames;
import px.catalog.connect.Sql;
import px.catalog.snapshot.BlockVersions;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.QuerySnapshot;
import px.executor.cache.BlockRows;
import px.executor.cache.FieldKey;
import px.executor.replica.ClientSettings;
import px.executor.replica.CopyRows;
import px.executor.replica.Ctids;
import px.executor.replica.ServerErrors;
import px.executor.run.Memory;
import px.executor.vector.Vector;
import px.plan.Type;

/** Reads heap blocks of one relation from PostgreSQL. Thread-safe. */
final class BlockReader {
  /** TOAST can make a few blocks stand for any amount of data. */
  static final long MOST_BYTES = 32 << 20;

  private static final int MOST_EXPECTED_ROWS = 1 << 17;
  private static final long BYTES_PER_RESERVATION = 1 << 20;

  private final QuerySnapshot.Table table;
  private final UserNames names;
  private final ClientSettings settings;
  private final Memory memory;

  /** As the last read found. */
  private volatile int rowsPerBlock = 1;

  /**
   * The rows of the first of the blocks that were asked for: all of them, unless that came to more
   * than {@link #MOST_BYTES}.
   *
   * @param ctids each row's, as {@link CopyRows#takeCtid} gives it
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Read(BlockRows rows, long[] ctids, long bytes) {}

  BlockReader(QuerySnapshot.Table table, UserNames names, ClientSettings settings, Memory memory) {
    this.names = names;
    this.table = table;
    this.settings = settings;
    this.memory = memory;
  }

  QuerySnapshot.Table table() {
    return table;
  }

  /** Those of the blocks that the lease shows as the query must see them, or else the others. */
  int[] select(Lease lease, int[] blocks, boolean right) {
    BlockVersions versions = lease.versions(table.oid());
    return Arrays.stream(blocks)
        .filter(block -> right == (lease.exact() || versions.version(block) <= versions.cut()))
        .toArray();
  }

  /**
   * Of ascending blocks, at least one; only the rows that meet the SQL condition, if there is one.
   */
  Read read(Lease lease, int[] blocks, List<FieldKey> fields, String condition) {
    int first = blocks[0];
    int end = blocks[blocks.length - 1] + 1;
    String from =
        end - first == blocks.length && condition.isEmpty()
            ? "ONLY %s t WHERE %s".formatted(table.sqlName(), Ctids.range("t.ctid", first, end))
            : Ctids.rowsOf(table.sqlName(), blocks)
                + " WHERE "
                + (condition.isEmpty() ? "true" : condition);
    return run(lease, from, blocks, fields);
  }

  /** One field of the rows with these ascending ctids, which lie in these blocks. */
  Vector readRows(Lease lease, int[] blocks, long[] ctids, FieldKey field) {
    String from =
        "ONLY %s t WHERE t.ctid = ANY (%s)".formatted(table.sqlName(), Ctids.array(ctids));
    BlockRows rows = run(lease, from, blocks, List.of(field)).rows;
    if (rows.size() != ctids.length) {
      throw new Unsupported("a computed column of " + table.sqlName() + " is too large");
    }
    return rows.columns().values().iterator().next();
  }

  private Read run(Lease lease, String from, int[] blocks, List<FieldKey> fields) {
    String sql =
        "SELECT %s FROM %s AND %s"
            .formatted(
                Stream.concat(Stream.of("t.ctid"), fields.stream().map(BlockReader::column))
                    .collect(joining(", ")),
                from,
                table.assertion());
    sql += names.assertionsFor(sql);
    List<Type> types = fields.stream().map(FieldKey::type).toList();
    try {
      if (fields.stream().anyMatch(FieldKey::needsSettings)) {
        sql = settings.prepare(lease.connection(), sql, 1 + fields.size());
      }
      try (var rows = new CopyRows(lease.connection(), sql, types, lease::cancel);
          Memory.Reservation held = memory.reserve()) {
        int expected = Math.min(MOST_EXPECTED_ROWS, rowsPerBlock * blocks.length);
        rows.expect(expected);
        Read read = collect(rows, blocks, fields, held, new long[Math.max(1, expected)]);
        rowsPerBlock = read.rows.size() / blocks.length + 1;
        return read;
      }
    } catch (SQLException e) {
      throw ServerErrors.of(e, lease.exact());
    }
  }

  private static String column(FieldKey field) {
    String value = field.isComputed() ? field.source() : "t." + Sql.identifier(field.source());
    return CopyRows.column(value, field.type());
  }

  private static Read collect(
      CopyRows rows, int[] blocks, List<FieldKey> fields, Memory.Reservation held, long[] room)
      throws SQLException {
    int[] starts = new int[blocks.length + 1];
    long[] ctids = room;
    int position = 0;
    int complete = blocks.length;
    long previous = -1;
    long reserveAt = BYTES_PER_RESERVATION;
    while (rows.next()) {
      long ctid = rows.takeCtid();
      while (position < blocks.length && blocks[position] < ctid >>> Short.SIZE) {
        starts[++position] = rows.size();
      }
      if (ctid <= previous
          || position == blocks.length
          || blocks[position] != ctid >>> Short.SIZE) {
        throw new Unsupported(
            "PostgreSQL did not return a table's rows in the order of its blocks");
      }
      if (rows.bytesRead() > MOST_BYTES && rows.size() > 0 && starts[position] == rows.size()) {
        complete = position;
        break;
      }
      ctids = rows.size() == ctids.length ? Arrays.copyOf(ctids, 2 * ctids.length) : ctids;
      ctids[rows.size()] = ctid;
      previous = ctid;
      rows.collect();
      if (rows.bytesRead() > reserveAt) {
        reserveAt += BYTES_PER_RESERVATION;
        held.resize(rows.retainedBytes());
      }
    }
    Arrays.fill(starts, Math.min(position + 1, complete), complete + 1, rows.size());
    List<Vector> vectors = rows.vectors();
    Map<FieldKey, Vector> columns = new HashMap<>();
    IntStream.range(0, fields.size()).forEach(i -> columns.put(fields.get(i), vectors.get(i)));
    var all =
        new BlockRows(
            Arrays.copyOf(blocks, complete), Arrays.copyOf(starts, complete + 1), columns);
    return new Read(all, ctids, rows.bytesRead());
  }
}
