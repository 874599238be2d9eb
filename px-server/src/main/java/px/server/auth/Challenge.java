package px.server.auth;

import px.server.wire.Fields;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.Peer;
import px.server.wire.ProtocolViolation;
import px.server.wire.Reply;
import px.server.wire.Request;

/** An Authentication message: what a server asks of a client next. */
@SuppressWarnings("ArrayRecordComponent")
record Challenge(int code, byte[] data) {
  static final int OK = 0;
  static final int CLEARTEXT = 3;
  static final int MD5 = 5;
  static final int SASL = 10;
  static final int SASL_CONTINUE = 11;
  static final int SASL_FINAL = 12;

  static Challenge read(Frame frame) {
    Fields fields = frame.fields();
    return new Challenge(fields.int32(), fields.rest());
  }

  void sendTo(Peer client) {
    client.send(
        new Messages().add(Reply.AUTHENTICATION, body -> body.writeInt(code).writeBytes(data)));
  }

  /** Sends this to the client and waits for its answer. */
  Frame ask(Peer client) {
    sendTo(client);
    Frame answer = client.receive();
    if (answer.type() != Request.PASSWORD) {
      throw new ProtocolViolation(
          "expected password response, got message type " + (answer.type() & 0xff));
    }
    return answer;
  }
}
