package px.server.auth;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.impossibl.postgres.utils.ByteBufs;
import java.security.MessageDigest;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.server.auth.HostRules.Method;
import px.server.wire.Disconnected;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.Peer;
import px.server.wire.ProtocolViolation;
import px.server.wire.Reply;
import px.server.wire.Request;

/**
 * One login, from the primary's first answer to AuthenticationOk. The primary chooses the method
 * and judges the password, and px passes the exchange on, with two exceptions:
 *
 * <ul>
 *   <li>SCRAM binds itself to a TLS connection, so it cannot cross px from a client under TLS. px
 *       checks the proof itself, and then answers the primary with the key that the proof reveals.
 *   <li>If the primary trusts px's address but the host rules want a password, px asks for one.
 * </ul>
 */
public final class Authentication {
  private static final Logger LOG = LoggerFactory.getLogger(Authentication.class);

  private final Peer client;
  private final Peer primary;
  private final String user;
  private final Method required;
  private final Verifiers verifiers;

  public Authentication(
      Peer client, Peer primary, String user, Method required, Verifiers verifiers) {
    this.client = client;
    this.primary = primary;
    this.user = user;
    this.required = required;
    this.verifiers = verifiers;
  }

  /** Returns once the client has been told that it is in. */
  public void run() {
    Challenge first = nextChallenge();
    Challenge last =
        switch (first.code()) {
          case Challenge.OK -> checkOwnRule(first);
          case Challenge.CLEARTEXT -> pass(first, Method.PASSWORD);
          case Challenge.MD5 -> pass(first, Method.MD5);
          case Challenge.SASL -> client.tlsSession().isPresent() ? bridgeScram() : passScram();
          default ->
              throw HostRules.refusal(
                      "the primary asks for an authentication method that px cannot relay")
                  .withHint("Use scram-sha-256 in the primary's pg_hba.conf for px's address.");
        };
    expect(last, Challenge.OK).sendTo(client);
  }

  private Challenge checkOwnRule(Challenge ok) {
    if (required == Method.TRUST) {
      return ok;
    }
    Optional<String> stored = storedPassword();
    if (required != Method.SCRAM_SHA_256 && stored.orElse("").startsWith("md5")) {
      checkMd5(stored.orElseThrow());
    } else {
      ScramVerifier verifier = ScramVerifier.of(user, stored);
      var scram = new ScramServer(client, verifier);
      if (scram.challenge(verifier.saltAndIterations()).isEmpty()) {
        throw wrongPassword();
      }
      scram.finish();
    }
    return ok;
  }

  @SuppressWarnings("deprecation") // MD5 is what the role has stored.
  private void checkMd5(String stored) {
    byte[] salt = ScramVerifier.random(4);
    byte[] answer = new Challenge(Challenge.MD5, salt).ask(client).fields().terminated();
    byte[] salted = Bytes.concat(stored.substring("md5".length()).getBytes(US_ASCII), salt);
    String expected = "md5" + Hashing.md5().hashBytes(salted);
    if (!MessageDigest.isEqual(answer, expected.getBytes(US_ASCII))) {
      throw wrongPassword();
    }
  }

  private Challenge pass(Challenge challenge, Method method) {
    if (method.compareTo(required) < 0) {
      throw HostRules.refusal(
          "the primary asks for a weaker password method than px's host rules allow");
    }
    primary.send(challenge.ask(client));
    return nextChallenge();
  }

  private Challenge passScram() {
    primary.send(ScramServer.offer(false).ask(client));
    primary.send(expect(nextChallenge(), Challenge.SASL_CONTINUE).ask(client));
    expect(nextChallenge(), Challenge.SASL_FINAL).sendTo(client);
    return nextChallenge();
  }

  private Challenge bridgeScram() {
    ScramVerifier verifier = ScramVerifier.of(user, storedPassword());
    String nonce = ScramVerifier.nonce();
    String first = "n=,r=" + nonce;
    byte[] opening = ("n,," + first).getBytes(UTF_8);
    primary.send(
        new Messages()
            .add(
                Request.PASSWORD,
                body -> {
                  ByteBufs.writeCString(body, ScramServer.PLAIN, UTF_8);
                  body.writeInt(opening.length).writeBytes(opening);
                }));
    String serverFirst = new String(expect(nextChallenge(), Challenge.SASL_CONTINUE).data(), UTF_8);
    int comma = serverFirst.indexOf(',');
    if (comma < 0 || !serverFirst.startsWith("r=" + nonce)) {
      throw new ProtocolViolation("invalid SCRAM response from the primary");
    }

    // A wrong proof goes on as a wrong key, so that the primary logs, delays and words the refusal.
    var scram = new ScramServer(client, verifier);
    byte[] key =
        scram
            .challenge(serverFirst.substring(comma + 1))
            .orElseGet(() -> ScramVerifier.random(ScramVerifier.KEY_BYTES));
    String last = "c=biws," + serverFirst.substring(0, comma);
    String transcript = String.join(",", first, serverFirst, last);
    String proof = last + ",p=" + ScramVerifier.proof(key, transcript);
    primary.send(new Frame(Request.PASSWORD, proof.getBytes(UTF_8)));

    byte[] signature = expect(nextChallenge(), Challenge.SASL_FINAL).data();
    if (!MessageDigest.isEqual(signature, verifier.serverSignature(transcript).getBytes(UTF_8))) {
      throw new ProtocolViolation("incorrect SCRAM signature from the primary");
    }
    scram.finish();
    return nextChallenge();
  }

  private Optional<String> storedPassword() {
    try {
      return verifiers.of(user);
    } catch (RuntimeException e) {
      LOG.warn("could not read the password verifier of a role: {}", e.getMessage());
      throw HostRules.refusal("px could not read password verifiers from the primary")
          .withHint("px's log has the cause; \"px check\" names the fix.");
    }
  }

  /**
   * The primary's next challenge. What else it says goes to the client; an error ends the login.
   */
  private Challenge nextChallenge() {
    while (true) {
      Frame frame = primary.receive();
      if (frame.type() == Reply.AUTHENTICATION) {
        return Challenge.read(frame);
      }
      client.send(frame);
      if (frame.type() == Reply.ERROR) {
        throw new Disconnected();
      }
    }
  }

  private static Challenge expect(Challenge challenge, int code) {
    if (challenge.code() != code) {
      throw new ProtocolViolation("unexpected authentication request from the primary");
    }
    return challenge;
  }

  private SqlError wrongPassword() {
    return new SqlError(
        SqlState.INVALID_PASSWORD,
        "password authentication failed for user \"%s\"".formatted(user));
  }
}
