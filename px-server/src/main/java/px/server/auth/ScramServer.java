package px.server.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSession;
import px.server.wire.Fields;
import px.server.wire.Peer;
import px.server.wire.ProtocolViolation;

/** The server's side of one SCRAM exchange with a client, bound to px's certificate under TLS. */
final class ScramServer {
  static final String PLAIN = "SCRAM-SHA-256";
  static final String BOUND = "SCRAM-SHA-256-PLUS";

  private static final String BINDING_FLAG = "p=tls-server-end-point";
  private static final Pattern FIRST =
      Pattern.compile("(?<header>(?<flag>[ny]|p=[^,]*),,)(?<bare>n=[^,]*,r=(?<nonce>[^,]+)(,.*)?)");
  private static final Pattern FINAL =
      Pattern.compile(
          "(?<signed>c=(?<binding>[^,]*),r=(?<nonce>[^,]*)(,.*)?),p=(?<proof>[A-Za-z0-9+/]{43}=)");
  private static final Pattern DIGEST = Pattern.compile("SHA(224|256|384|512)with.*");

  private final Peer client;
  private final ScramVerifier verifier;
  private String transcript = "";

  ScramServer(Peer client, ScramVerifier verifier) {
    this.client = client;
    this.verifier = verifier;
  }

  /** The opening challenge, which lists the mechanisms. */
  static Challenge offer(boolean withBinding) {
    return new Challenge(
        Challenge.SASL, ((withBinding ? BOUND + "\0" : "") + PLAIN + "\0\0").getBytes(UTF_8));
  }

  /** Runs the exchange up to the client's proof; returns the client's key if the proof is right. */
  Optional<byte[]> challenge(String saltAndIterations) {
    Optional<byte[]> certificateHash = client.tlsSession().map(ScramServer::certificateHash);
    Fields initial = offer(certificateHash.isPresent()).ask(client).fields();
    String mechanism = initial.string(UTF_8);
    Matcher first = match(FIRST, initial.bytes(initial.int32()));
    boolean bound = mechanism.equals(BOUND) && certificateHash.isPresent();
    if (!bound && !mechanism.equals(PLAIN)) {
      throw new ProtocolViolation("client selected an invalid SASL authentication mechanism");
    }
    // "y" says that the client saw no offer of binding: under TLS, someone has removed it.
    String flags = bound ? BINDING_FLAG : certificateHash.isPresent() ? "n" : "[ny]";
    if (!first.group("flag").matches(flags)) {
      throw new ProtocolViolation("SCRAM channel binding negotiation error");
    }

    String nonce = first.group("nonce") + ScramVerifier.nonce();
    String serverFirst = "r=" + nonce + "," + saltAndIterations;
    var proofRequest = new Challenge(Challenge.SASL_CONTINUE, serverFirst.getBytes(UTF_8));
    Matcher last = match(FINAL, proofRequest.ask(client).body());
    byte[] binding =
        Bytes.concat(
            first.group("header").getBytes(UTF_8),
            bound ? certificateHash.orElseThrow() : new byte[0]);
    if (!last.group("binding").equals(ScramVerifier.base64(binding))) {
      throw new ProtocolViolation("SCRAM channel binding check failed");
    }
    if (!last.group("nonce").equals(nonce)) {
      throw new ProtocolViolation("invalid SCRAM response");
    }
    transcript = String.join(",", first.group("bare"), serverFirst, last.group("signed"));
    return verifier.clientKey(Base64.getDecoder().decode(last.group("proof")), transcript);
  }

  /** Proves to the client that px knows the verifier. */
  void finish() {
    byte[] signature = verifier.serverSignature(transcript).getBytes(UTF_8);
    new Challenge(Challenge.SASL_FINAL, signature).sendTo(client);
  }

  private static Matcher match(Pattern pattern, byte[] message) {
    Matcher matcher = pattern.matcher(new String(message, UTF_8));
    if (!matcher.matches()) {
      throw new ProtocolViolation("malformed SCRAM message");
    }
    return matcher;
  }

  /** RFC 5929: the hash that signs the certificate, but SHA-256 in place of a weaker one. */
  private static byte[] certificateHash(SSLSession session) {
    var certificate = (X509Certificate) session.getLocalCertificates()[0];
    Matcher digest = DIGEST.matcher(certificate.getSigAlgName());
    try {
      return MessageDigest.getInstance("SHA-" + (digest.matches() ? digest.group(1) : "256"))
          .digest(certificate.getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("could not hash px's certificate", e);
    }
  }
}
