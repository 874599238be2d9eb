package px.server.config;

import java.nio.file.Path;
import java.util.Optional;

/**
 * A process's certificate chain and private key (PEM), and the authority that signed the
 * certificates of the other px processes.
 */
public record TlsFiles(Path certificate, Path key, Optional<Path> authority) {
  static Optional<TlsFiles> read(ConfigFile file) {
    Optional<Path> certificate = file.readableFile("ssl_cert_file");
    Optional<Path> key = file.readableFile("ssl_key_file");
    Optional<Path> authority = file.readableFile("ssl_ca_file");
    if (certificate.isEmpty() && key.isEmpty() && authority.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new TlsFiles(
            certificate.orElseThrow(() -> file.missing("ssl_cert_file")),
            key.orElseThrow(() -> file.missing("ssl_key_file")),
            authority));
  }
}
