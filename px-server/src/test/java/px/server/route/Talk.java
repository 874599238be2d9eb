package px.server.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import px.server.wire.Arguments;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.RawClient;
import px.server.wire.Reply;
import px.server.wire.Request;

/** Writes a conversation message by message. All up to each wait is sent as one pipeline. */
final class Talk {
  private final RawClient client;
  private final List<String> replies = new ArrayList<>();
  private Messages unsent = new Messages();
  private int readiesDue;

  Talk(RawClient client) {
    this.client = client;
  }

  Talk query(String sql) {
    unsent.query(sql.getBytes(UTF_8));
    readiesDue++;
    return this;
  }

  Talk parse(String name, String sql, Integer... types) {
    unsent.parse(name, sql.getBytes(UTF_8), List.of(types));
    return this;
  }

  Talk bind(String portal, String statement, String... values) {
    return bind(portal, statement, Arguments.ofText(List.of(values), UTF_8), List.of());
  }

  Talk bind(String portal, String statement, Arguments arguments, List<Boolean> binary) {
    unsent.bind(portal, statement, arguments, binary);
    return this;
  }

  Talk describe(byte kind, String name) {
    unsent.describe(kind, name);
    return this;
  }

  Talk close(byte kind, String name) {
    unsent.close(kind, name);
    return this;
  }

  Talk execute(String portal, int rowLimit) {
    unsent.execute(portal, rowLimit);
    return this;
  }

  /** Parse, Bind, Describe and Execute, all unnamed. */
  Talk run(String sql, String... values) {
    return parse("", sql).bind("", "", values).describe(Request.PORTAL, "").execute("", 0);
  }

  Talk sync() {
    readiesDue++;
    return send(Request.SYNC, "");
  }

  /** Any message, without expecting a ReadyForQuery for it. */
  Talk send(byte type, String body) {
    unsent.add(new Frame(type, body.getBytes(UTF_8)));
    return this;
  }

  /** Sends what has been written, and reads up to the next reply of this type. */
  Talk await(byte type) throws IOException {
    client.send(unsent);
    unsent = new Messages();
    List<String> read = client.until(type, 1);
    replies.addAll(read);
    readiesDue -= (int) read.stream().filter(reply -> reply.startsWith("Z")).count();
    return this;
  }

  /** Sends what has been written, and reads every ReadyForQuery that is due. */
  Talk finish() throws IOException {
    while (readiesDue > 0) {
      await(Reply.READY);
    }
    return this;
  }

  List<String> replies() {
    return replies;
  }
}
