package px.server.config;

import java.nio.file.Path;
import java.util.Optional;

/** The certificate chain that the coordinator shows to clients, and its private key, in PEM. */
public record TlsFiles(Path certificate, Path key) {
  static Optional<TlsFiles> read(ConfigFile file) {
    Optional<Path> certificate = file.readableFile("ssl_cert_file");
    Optional<Path> key = file.readableFile("ssl_key_file");
    if (certificate.isEmpty() && key.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new TlsFiles(
            certificate.orElseThrow(() -> file.missing("ssl_cert_file")),
            key.orElseThrow(() -> file.missing("ssl_key_file"))));
  }
}
