package px.server.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import px.server.settings.PxSettings;
import px.server.settings.Setting;
import px.server.settings.Units;
import px.server.settings.ValueType;

/**
 * The coordinator's configuration; etc/coordinator.conf explains each key.
 *
 * @param listenAddress where clients and workers reach the coordinator: a host name or an address
 * @param primary the primary, under the coordinator's service role
 * @param primaryAsWorker the primary, under the workers' service role
 * @param http where health, metrics and the web page are served; port 0 turns them off
 * @param hostRules a file in pg_hba.conf syntax, needed off loopback
 * @param settings the defaults beneath ALTER SYSTEM and every narrower scope
 */
public record CoordinatorConfig(
    String listenAddress,
    int port,
    ServerUrl primary,
    ServerUrl primaryAsWorker,
    SecretFile secretFile,
    int motionPort,
    Address http,
    Optional<TlsFiles> tls,
    Optional<Path> hostRules,
    int maxConnections,
    Duration authenticationTimeout,
    PxSettings settings) {

  public static final int DEFAULT_PORT = 5433;
  public static final int DEFAULT_MOTION_PORT = 5451;
  public static final int DEFAULT_HTTP_PORT = 5452;

  public static CoordinatorConfig read(Path path) {
    ConfigFile file = ConfigFile.read(path);
    String listenAddress = listenAddress(file, "listen_addresses");
    int port = file.port("port", DEFAULT_PORT);
    Optional<ServerUrl> primary = ServiceRole.COORDINATOR.readUrl(file, "primary_url");
    Optional<ServerUrl> asWorker = primary.map(url -> ServiceRole.WORKER.readLogin(file, url));
    Optional<Path> secretFile = file.readableFile("secret_file");
    int motionPort = file.port("motion_port", DEFAULT_MOTION_PORT);
    var http =
        new Address(
            listenAddress(file, "http_listen_addresses"),
            file.port("http_port", DEFAULT_HTTP_PORT));
    Optional<TlsFiles> tls = TlsFiles.read(file);
    Optional<Path> hostRules = file.readableFile("hba_file");
    int maxConnections = file.integer("max_connections", 1, 1_000_000, 5000);
    var seconds = new ValueType.Quantity(1, 600, Units.SECONDS);
    int authenticationTimeout = file.quantity("authentication_timeout", seconds, 60);
    PxSettings settings = settings(file);
    file.allow("worker_user", "worker_password");
    file.rejectUnknown();
    return new CoordinatorConfig(
        listenAddress,
        port,
        primary.orElseThrow(() -> file.missing("primary_url")),
        asWorker.orElseThrow(),
        new SecretFile(secretFile.orElseThrow(() -> file.missing("secret_file"))),
        motionPort,
        http,
        tls,
        hostRules,
        maxConnections,
        Duration.ofSeconds(authenticationTimeout),
        settings);
  }

  /**
   * The web page's address. The token is in the fragment, which a browser neither sends nor logs.
   */
  public String pageUrl() {
    return "http://127.0.0.1:%d/#token=%s".formatted(http.port(), secretFile.pageToken());
  }

  static String listenAddress(ConfigFile file, String name) {
    return file.value(
            name,
            text -> {
              if (text.contains(",")) {
                throw new ConfigException("name one address, or * for all");
              }
              return text.equals("*") ? "0.0.0.0" : text;
            })
        .orElse("127.0.0.1");
  }

  private static PxSettings settings(ConfigFile file) {
    PxSettings settings = PxSettings.DEFAULTS;
    for (Setting setting : Setting.values()) {
      if (setting.scope() != Setting.Scope.WORKER) {
        PxSettings before = settings;
        settings =
            file.value(setting.sqlName(), text -> before.with(setting, setting.correctCase(text)))
                .orElse(before);
      }
    }
    return settings;
  }
}
