package px.server.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;

/** The client encodings that Java converts exactly as PostgreSQL does. */
public final class Encodings {
  private static final Map<String, Charset> CHARSETS =
      Map.of(
          "UTF8", UTF_8,
          "UNICODE", UTF_8,
          "LATIN1", ISO_8859_1,
          "LATIN2", Charset.forName("ISO-8859-2"),
          "LATIN9", Charset.forName("ISO-8859-15"),
          "WIN1250", Charset.forName("windows-1250"),
          "WIN1251", Charset.forName("windows-1251"),
          "WIN1252", Charset.forName("windows-1252"));

  private Encodings() {}

  /** The character set of the bytes on a connection. SQL_ASCII asks for the server's own. */
  public static Optional<Charset> of(String clientEncoding, String serverEncoding) {
    return Optional.ofNullable(
        CHARSETS.get(clientEncoding.equals("SQL_ASCII") ? serverEncoding : clientEncoding));
  }
}
