package px.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The file with the secret by which the px processes of one cluster know each other. */
public record SecretFile(Path path) {
  private static final int MIN_LENGTH = 16;
  private static final SecureRandom RANDOM = new SecureRandom();

  public static String newSecret() {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** Opens the web page, and gives away nothing of the secret. */
  public String pageToken() {
    var keyed = Hashing.hmacSha256(read().getBytes(UTF_8));
    return keyed.hashString("px web page", UTF_8).toString().substring(0, 32);
  }

  /** The secret, without the white space or byte-order mark that an editor put around it. */
  public String read() {
    try {
      String secret = new String(Files.readAllBytes(path), UTF_8).replace("\uFEFF", "").strip();
      if (secret.length() < MIN_LENGTH) {
        throw new ConfigException(
            "the secret in \"%s\" has fewer than %d characters; make one with: openssl rand -hex 32"
                .formatted(path, MIN_LENGTH));
      }
      return secret;
    } catch (IOException e) {
      throw new ConfigException(ConfigSyntax.cannotRead(path, e), e);
    }
  }
}
