package px.server.route;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.executor.output.RowEncoder;
import px.executor.vector.Batch;
import px.plan.value.ValueBuffer;
import px.server.session.Turn;
import px.server.wire.Messages;
import px.server.wire.Reply;

/** The rows of a PX query on their way to the client, which sets the pace. */
final class QueryCursor extends Cursor {
  private static final int SEND_BYTES = 64 << 10;

  /** Few enough that wide rows do not pile up, and enough that narrow ones cost no overhead. */
  private static final int ROWS_AT_A_TIME = 128;

  private final Running running;
  private final RowEncoder encoder;
  private final boolean copy;
  private final ValueBuffer pending = new ValueBuffer();
  private @Nullable Batch batch;
  private int position;

  /** Waits for the first row, so that whatever fails here can still be left to the primary. */
  QueryCursor(Running running, RowEncoder encoder, boolean copy) {
    this.running = running;
    this.encoder = encoder;
    this.copy = copy;
    if (hasRow() && batch != null) {
      for (int channel = 0; channel < batch.width(); channel++) {
        batch.vector(channel);
      }
      encoder.encode(batch, 0, 0, pending);
    }
    encoder.begin(pending);
  }

  @Override
  long advance(Turn turn, long count, boolean send) {
    long moved = 0;
    try {
      running.attach(turn);
      while (moved < count && hasRow() && batch != null) {
        int rows = (int) Math.min(count - moved, Math.min(ROWS_AT_A_TIME, batch.size() - position));
        if (send) {
          encoder.encode(batch, position, position + rows, pending);
        }
        position += rows;
        moved += rows;
        if (pending.length() >= SEND_BYTES) {
          turn.stream(takePending());
        }
      }
    } catch (OutOfMemoryError e) {
      running.close();
      throw e;
    } catch (RuntimeException e) {
      running.close();
      throw e instanceof Unsupported cause ? tooLate(cause) : e;
    }
    if (copy) {
      encoder.end(pending);
    }
    turn.tell(takePending());
    return moved;
  }

  @Override
  Messages completion(long rows) {
    return copy
        ? new Messages().add(Reply.COPY_DONE).commandComplete("COPY " + rows)
        : new Messages().commandComplete("SELECT " + rows);
  }

  @Override
  public void release() {
    running.closeInBackground();
  }

  private boolean hasRow() {
    while (batch == null || position == batch.size()) {
      batch = running.next();
      position = 0;
      if (batch == null) {
        return false;
      }
    }
    return true;
  }

  private ByteBuf takePending() {
    ByteBuf bytes =
        ByteBufAllocator.DEFAULT
            .ioBuffer(pending.length())
            .writeBytes(pending.array(), 0, pending.length());
    pending.clear();
    return bytes;
  }

  private static SqlError tooLate(Unsupported cause) {
    return new SqlError(
            SqlState.FEATURE_NOT_SUPPORTED, "PX could not finish the query: " + cause.reason())
        .withHint("Run it again, or add the hint /*+ NoPX() */.");
  }
}
