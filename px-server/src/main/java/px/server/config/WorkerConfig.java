package px.server.config;

import java.nio.file.Path;
import java.util.Optional;
import px.server.settings.Setting;
import px.server.settings.ValueType;

/**
 * A worker's configuration; etc/worker.conf explains each key.
 *
 * @param nodeName without one, the coordinator names the node: node1 on the primary, else the next
 *     free number
 * @param server the PostgreSQL server beside this worker, under the workers' service role
 * @param primary the primary, under the same role
 * @param coordinator the coordinator's host and motion port
 * @param listenAddress where the coordinator and other workers reach this one
 * @param queryMemoryBytes what one query may hold before it spills
 * @param tempFolder where it spills; may not exist yet
 */
public record WorkerConfig(
    Optional<String> nodeName,
    ServerUrl server,
    ServerUrl primary,
    Address coordinator,
    SecretFile secretFile,
    String listenAddress,
    int port,
    long cacheBytes,
    long queryMemoryBytes,
    Path tempFolder) {

  public static final int DEFAULT_PORT = 5450;

  public static WorkerConfig read(Path path) {
    ConfigFile file = ConfigFile.read(path);
    long heap = Runtime.getRuntime().maxMemory();
    Optional<String> nodeName = file.value("node_name", WorkerConfig::checkNodeName);
    Optional<ServerUrl> server = ServiceRole.WORKER.readUrl(file, "server_url");
    Optional<ServerUrl> primary = ServiceRole.WORKER.readUrl(file, "primary_url");
    Optional<Address> coordinator =
        file.value(
            "coordinator_address",
            text -> Address.parse(text, CoordinatorConfig.DEFAULT_MOTION_PORT));
    Optional<Path> secretFile = file.readableFile("secret_file");
    String listenAddress = CoordinatorConfig.listenAddress(file, "listen_addresses");
    int port = file.port("port", DEFAULT_PORT);
    long cacheBytes = bytes(file, Setting.CACHE_SIZE, heap / 2);
    long queryMemoryBytes = bytes(file, Setting.QUERY_MEMORY, heap / 4);
    Path tempFolder =
        file.path("temp_directory").orElse(Path.of(System.getProperty("java.io.tmpdir")));
    file.rejectUnknown();
    return new WorkerConfig(
        nodeName,
        server.orElseThrow(() -> file.missing("server_url")),
        primary.orElseThrow(() -> file.missing("primary_url")),
        coordinator.orElseThrow(() -> file.missing("coordinator_address")),
        new SecretFile(secretFile.orElseThrow(() -> file.missing("secret_file"))),
        listenAddress,
        port,
        cacheBytes,
        queryMemoryBytes,
        tempFolder);
  }

  private static String checkNodeName(String name) {
    if (!name.matches("[A-Za-z0-9_.-]{1,63}")) {
      throw new ConfigException("use up to 63 letters, digits, dots, hyphens and underscores");
    }
    return name;
  }

  private static long bytes(ConfigFile file, Setting setting, long otherwise) {
    long kilobytes = file.quantity(setting.sqlName(), (ValueType.Quantity) setting.type(), 0);
    return kilobytes == 0 ? otherwise : kilobytes * 1024;
  }
}
