package px.server.route;

import java.util.Iterator;
import java.util.List;
import px.server.session.Turn;
import px.server.wire.Messages;

/** A few rows of text that px has at hand. Text has the same bytes in the binary format. */
final class TextCursor extends Cursor {
  private final Iterator<List<String>> rows;
  private final String tag;

  TextCursor(List<List<String>> rows, String tag) {
    this.rows = rows.iterator();
    this.tag = tag;
  }

  @Override
  long advance(Turn turn, long count, boolean send) {
    var messages = new Messages();
    long moved = 0;
    for (; moved < count && rows.hasNext(); moved++) {
      messages.dataRow(rows.next(), turn.state().charset());
    }
    if (send) {
      turn.tell(messages);
    }
    return moved;
  }

  @Override
  Messages completion(long count) {
    return new Messages().commandComplete(tag);
  }

  @Override
  public void release() {}
}
