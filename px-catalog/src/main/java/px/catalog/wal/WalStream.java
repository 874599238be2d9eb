package px.catalog.wal;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;

/**
 * Follows the primary's physical WAL on a thread of its own, without a slot, so that px can never
 * fill the primary's disk. Any break in the stream ends the epoch; the next connection starts one
 * with an empty map.
 */
public final class WalStream implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(WalStream.class);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(250);

  /**
   * The primary sends a keepalive after half its timeout, so a longer silence means that it is
   * gone.
   */
  private static final Map<String, String> REPLICATION =
      Map.of(
          "replication", "true",
          "preferQueryMode", "simple",
          "ApplicationName", "px change map",
          "options", "-c wal_sender_timeout=60s",
          "socketTimeout", "45");

  /** Reads the position first: every transaction from the new id on then writes after it. */
  private static final String START =
      """
      SELECT pg_current_wal_flush_lsn()::text AS lsn, pg_postmaster_start_time()::text AS started,
             system_identifier, ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int AS timeline,
             current_setting('server_version_num')::int / 10000 AS version,
             current_setting('wal_block_size')::int AS page_size,
             pg_size_bytes(current_setting('wal_segment_size')) AS segment_size
      FROM pg_control_system()
      """;

  /**
   * One unbroken stream from one primary.
   *
   * @param serverStart when that server started, which tells it from any other
   */
  public record Epoch(
      ChangeMap map, WalFormat format, long systemId, int timeline, String serverStart) {}

  private record Start(
      long lsn, WalFormat format, long systemId, int timeline, String serverStart) {}

  private final ConnectionPools service;
  private final Runnable onBreak;
  private final Thread thread = Thread.ofPlatform().name("px-wal").daemon().unstarted(this::run);
  private volatile @Nullable Epoch epoch;
  private volatile @Nullable Connection connection;
  private volatile String problem = "px is connecting to the primary";
  private volatile boolean closed;

  private WalStream(ConnectionPools service, Runnable onBreak) {
    this.service = service;
    this.onBreak = onBreak;
  }

  /** Starts following; {@code onBreak} runs whenever the primary may have changed. */
  public static WalStream start(ConnectionPools service, Runnable onBreak) {
    WalStream stream = new WalStream(service, onBreak);
    stream.thread.start();
    return stream;
  }

  /** The current epoch; throws {@link Unsupported}, with the cause, while there is none. */
  public Epoch epoch() {
    Epoch current = epoch;
    if (current == null) {
      throw new Unsupported("px is not following the primary's WAL: " + problem);
    }
    return current;
  }

  /** Ends the epoch, if it is still the current one. */
  public void restart(Epoch stale) {
    if (stale.equals(epoch)) {
      disconnect();
    }
  }

  @Override
  public void close() {
    closed = true;
    disconnect();
    thread.interrupt();
  }

  private void disconnect() {
    Connection open = connection;
    try {
      if (open != null) {
        open.abort(Runnable::run);
      }
    } catch (SQLException e) {
      log.debug("could not close the WAL stream", e);
    }
  }

  private void run() {
    while (!closed) {
      try (Connection opened = connect()) {
        connection = opened;
        follow(opened);
      } catch (SQLException | RuntimeException e) {
        String cause = Objects.toString(e.getMessage(), e.toString());
        if (!closed && !cause.equals(problem)) {
          log.warn("PX is off until the primary's WAL can be read again: {}", cause);
        }
        problem = cause;
      }
      onBreak.run();
      LockSupport.parkNanos(RETRY_PAUSE.toNanos());
    }
  }

  /** The driver cannot pick the writable host for a replication connection, which runs no SQL. */
  private Connection connect() throws SQLException {
    try (Connection sql = service.connect()) {
      return service.address().connectBeside(sql, REPLICATION);
    }
  }

  private void follow(Connection replication) throws SQLException {
    Start start;
    long startXid;
    try (Connection sql = service.connect()) {
      start = Rows.one(sql, START, WalStream::readStart);
      startXid =
          Rows.one(
              sql,
              "BEGIN READ WRITE; SET LOCAL synchronous_commit = local; SELECT"
                  + " pg_current_xact_id()::text; COMMIT",
              row -> Long.parseLong(row.getString(1)));
    }
    try (Statement statement = replication.createStatement();
        ResultSet system = statement.executeQuery("IDENTIFY_SYSTEM")) {
      if (!system.next()
          || Long.parseUnsignedLong(system.getString(1)) != start.systemId()
          || system.getInt(2) != start.timeline()) {
        throw new UnreadableWal("the primary changed while px was connecting");
      }
    }
    long from = start.format().segmentStart(start.lsn());
    CopyDual stream =
        replication
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyDual(
                "START_REPLICATION PHYSICAL %s TIMELINE %d"
                    .formatted(Lsn.format(from), start.timeline()));
    ChangeMap map = new ChangeMap(startXid, ChangeMap.Limits.DEFAULT);
    RecordAssembler assembler =
        new RecordAssembler(start.format(), from, new RecordDecoder(start.format(), map));
    try {
      while (assembler.position() < start.lsn()) {
        receive(stream, assembler, map);
      }
      epoch =
          new Epoch(map, start.format(), start.systemId(), start.timeline(), start.serverStart());
      problem = "the stream has just ended";
      log.info(
          "following the primary's WAL from {} on timeline {}",
          Lsn.format(start.lsn()),
          start.timeline());
      while (!closed) {
        receive(stream, assembler, map);
      }
    } finally {
      epoch = null;
      map.end();
    }
  }

  private static Start readStart(ResultSet row) throws SQLException {
    return new Start(
        Lsn.parse(row.getString("lsn")),
        new WalFormat(row.getInt("version"), row.getInt("page_size"), row.getInt("segment_size")),
        row.getLong("system_identifier"),
        row.getInt("timeline"),
        row.getString("started"));
  }

  /**
   * Handles one message.
   *
   * <pre>
   * 'w' start:8 server's end:8 time:8 bytes...
   * 'k' server's end:8 time:8 reply wanted:1
   * </pre>
   */
  private static void receive(CopyDual stream, RecordAssembler assembler, ChangeMap map)
      throws SQLException {
    byte[] bytes = stream.readFromCopy();
    if (bytes == null) {
      throw new UnreadableWal("the primary ended the stream");
    }
    ByteBuffer message = ByteBuffer.wrap(bytes);
    if (bytes[0] == 'w') {
      if (message.getLong(1) != assembler.position()) {
        throw new UnreadableWal("the stream has a gap at " + Lsn.format(assembler.position()));
      }
      assembler.feed(message.position(25));
      map.advance(assembler.position());
    } else if (bytes[0] == 'k' && bytes[17] != 0) {
      // With no flush position, px never counts as a synchronous standby. The write position lets
      // the primary shut down.
      byte[] reply = ByteBuffer.allocate(34).put((byte) 'r').putLong(assembler.position()).array();
      stream.writeToCopy(reply, 0, reply.length);
      stream.flushCopy();
    }
  }
}
