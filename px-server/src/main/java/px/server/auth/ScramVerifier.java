package px.server.auth;

import static com.impossibl.postgres.protocol.sasl.scram.ScramMechanisms.SCRAM_SHA_256;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.impossibl.postgres.protocol.sasl.scram.ScramFunctions;
import com.impossibl.postgres.protocol.sasl.scram.util.CryptoUtil;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What PostgreSQL stores of a SCRAM password, and the arithmetic of RFC 5802 over it. */
final class ScramVerifier {
  static final int KEY_BYTES = 32;

  private static final Pattern STORED =
      Pattern.compile("SCRAM-SHA-256\\$(\\d+):([^$]+)\\$([\\w+/]{43}=):([\\w+/]{43}=)");
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final byte[] DECOY_SEED = random(KEY_BYTES);

  private final String saltAndIterations;
  private final byte[] storedKey;
  private final byte[] serverKey;

  private ScramVerifier(String saltAndIterations, byte[] storedKey, byte[] serverKey) {
    this.saltAndIterations = saltAndIterations;
    this.storedKey = storedKey;
    this.serverKey = serverKey;
  }

  /**
   * A role with no SCRAM password gets a decoy that nothing matches, and so looks like any other.
   */
  static ScramVerifier of(String role, Optional<String> stored) {
    Matcher parts = STORED.matcher(stored.orElse(""));
    if (parts.matches()) {
      return new ScramVerifier(
          "s=%s,i=%s".formatted(parts.group(2), parts.group(1)),
          Base64.getDecoder().decode(parts.group(3)),
          Base64.getDecoder().decode(parts.group(4)));
    }
    byte[] salt = Hashing.hmacSha256(DECOY_SEED).hashString(role, UTF_8).asBytes();
    return new ScramVerifier(
        "s=%s,i=4096".formatted(base64(Arrays.copyOf(salt, 16))),
        random(KEY_BYTES),
        random(KEY_BYTES));
  }

  static byte[] random(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static String nonce() {
    return base64(random(18));
  }

  static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  /** The end of a server-first-message. */
  String saltAndIterations() {
    return saltAndIterations;
  }

  /** The client's key, which a right proof reveals. */
  Optional<byte[]> clientKey(byte[] proof, String transcript) {
    byte[] key = CryptoUtil.xor(proof, clientSignature(storedKey, transcript));
    return MessageDigest.isEqual(ScramFunctions.storedKey(SCRAM_SHA_256, key), storedKey)
        ? Optional.of(key)
        : Optional.empty();
  }

  static String proof(byte[] clientKey, String transcript) {
    byte[] stored = ScramFunctions.storedKey(SCRAM_SHA_256, clientKey);
    return base64(ScramFunctions.clientProof(clientKey, clientSignature(stored, transcript)));
  }

  /** The server-final-message. */
  String serverSignature(String transcript) {
    return "v=" + base64(ScramFunctions.serverSignature(SCRAM_SHA_256, serverKey, transcript));
  }

  private static byte[] clientSignature(byte[] stored, String transcript) {
    return ScramFunctions.clientSignature(SCRAM_SHA_256, stored, transcript);
  }
}
