package px.server.wire;

import static com.impossibl.postgres.protocol.sasl.scram.ScramMechanisms.SCRAM_SHA_256;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.impossibl.postgres.protocol.sasl.scram.ScramFunctions;
import com.impossibl.postgres.protocol.sasl.scram.stringprep.StringPreparations;
import com.impossibl.postgres.utils.ByteBufs;
import io.netty.buffer.ByteBufUtil;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import px.server.config.Address;
import px.server.config.ServerUrl;

/** A client that sends exactly the messages that a test gives it. */
public final class RawClient implements AutoCloseable {
  public static final int VERSION_3_0 = 3 << 16;

  private static final Pattern SERVER_FIRST = Pattern.compile("r=(.*),s=(.*),i=(\\d+)");

  private final Address address;
  private final Socket socket;
  private final DataInputStream in;
  private final List<Frame> greeting = new ArrayList<>();

  /** Connects, and sends nothing. */
  public RawClient(Address address) throws IOException {
    this.address = address;
    socket = new Socket(address.host(), address.port());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(60_000);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  public static RawClient logIn(ServerUrl url) throws IOException {
    return logIn(url, VERSION_3_0);
  }

  public static RawClient logIn(ServerUrl url, int version) throws IOException {
    var client = new RawClient(url.hosts().getFirst());
    client.send(
        new Startup.Login(version, Map.of("user", url.user(), "database", url.database())).write());
    for (Frame frame = client.receive(); frame.type() != Reply.READY; frame = client.receive()) {
      if (frame.type() == Reply.ERROR) {
        throw Report.read(frame, UTF_8);
      } else if (frame.type() == Reply.AUTHENTICATION && frame.fields().int32() == 10) {
        client.prove(url.password().orElseThrow());
      }
      client.greeting.add(frame);
    }
    return client;
  }

  private void prove(String password) throws IOException {
    String first = "n=,r=nonce";
    byte[] opening = ("n,," + first).getBytes(UTF_8);
    send(
        new Messages()
            .add(
                Request.PASSWORD,
                body -> {
                  ByteBufs.writeCString(body, "SCRAM-SHA-256", UTF_8);
                  body.writeInt(opening.length).writeBytes(opening);
                }));
    Fields challenge = receive().fields();
    challenge.int32();
    String serverFirst = new String(challenge.rest(), UTF_8);
    Matcher parts = SERVER_FIRST.matcher(serverFirst);
    if (!parts.matches()) {
      throw new IOException("unexpected challenge " + serverFirst);
    }
    byte[] key =
        ScramFunctions.clientKey(
            SCRAM_SHA_256,
            StringPreparations.NO_PREPARATION,
            password,
            Base64.getDecoder().decode(parts.group(2)),
            Integer.parseInt(parts.group(3)));
    String last = "c=biws,r=" + parts.group(1);
    byte[] signature =
        ScramFunctions.clientSignature(
            SCRAM_SHA_256,
            ScramFunctions.storedKey(SCRAM_SHA_256, key),
            String.join(",", first, serverFirst, last));
    String proof = Base64.getEncoder().encodeToString(ScramFunctions.clientProof(key, signature));
    send(new Messages().add(new Frame(Request.PASSWORD, (last + ",p=" + proof).getBytes(UTF_8))));
  }

  /** What the server said between the startup packet and ReadyForQuery. */
  public List<Frame> greeting() {
    return greeting;
  }

  public byte[] cancelKey() {
    return greeting.stream()
        .filter(frame -> frame.type() == Reply.BACKEND_KEY)
        .findFirst()
        .orElseThrow()
        .body();
  }

  public int pid() {
    return new Frame(Reply.BACKEND_KEY, cancelKey()).fields().int32();
  }

  /** Sends a cancel request, and waits until the server has dealt with it. */
  public void cancel(byte[] key) throws IOException {
    try (var other = new RawClient(address)) {
      other.send(new Startup.Cancel(key).write());
      other.untilClosed();
    }
  }

  public void send(Messages messages) throws IOException {
    send(ByteBufUtil.getBytes(messages.bytes()));
  }

  public void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  public Frame receive() throws IOException {
    byte type = in.readByte();
    return new Frame(type, in.readNBytes(in.readInt() - Integer.BYTES));
  }

  /** The replies up to the {@code count}th of that type, each as {@link #render} prints it. */
  public List<String> until(byte type, int count) throws IOException {
    var replies = new ArrayList<String>();
    for (int seen = 0; seen < count; ) {
      Frame frame = receive();
      replies.add(render(frame));
      seen += frame.type() == type ? 1 : 0;
    }
    return replies;
  }

  public List<String> untilClosed() throws IOException {
    var replies = new ArrayList<String>();
    try {
      for (in.mark(1); in.read() >= 0; in.mark(1)) {
        in.reset();
        replies.add(render(receive()));
      }
    } catch (SocketException _) {
      // A reset closes it too.
    }
    return replies;
  }

  /** Runs a simple query, and returns every reply. */
  public List<String> query(String sql) throws IOException {
    send(new Messages().query(sql.getBytes(UTF_8)));
    return until(Reply.READY, 1);
  }

  /** The type, then the body; of a report, only the fields that do not name PostgreSQL's source. */
  public static String render(Frame frame) {
    var text = new StringBuilder().append((char) frame.type());
    Fields fields = frame.fields();
    switch (frame.type()) {
      case Reply.ERROR, Reply.NOTICE -> {
        for (byte tag = fields.int8(); tag != 0; tag = fields.int8()) {
          String value = fields.string(UTF_8);
          text.append("SCMDHP".indexOf(tag) >= 0 ? " " + value : "");
        }
      }
      case Reply.DATA_ROW ->
          fields
              .values()
              .forEach(value -> text.append(' ').append(value == null ? "NULL" : printable(value)));
      case Reply.NOTIFICATION -> {
        fields.int32();
        text.append(' ').append(fields.string(UTF_8)).append(' ').append(fields.string(UTF_8));
      }
      case Reply.COMMAND_COMPLETE -> text.append(' ').append(fields.string(UTF_8));
      default -> text.append(frame.body().length == 0 ? "" : " " + printable(frame.body()));
    }
    return text.toString();
  }

  private static String printable(byte[] bytes) {
    var text = new StringBuilder();
    new String(bytes, ISO_8859_1)
        .chars()
        .forEach(
            c -> text.append(c >= ' ' && c < 127 ? Character.toString(c) : "\\%02x".formatted(c)));
    return text.toString();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
