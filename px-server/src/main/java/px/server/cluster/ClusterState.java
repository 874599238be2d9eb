package px.server.cluster;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import px.server.config.ConfigException;
import px.server.config.ConfigFile;
import px.server.config.ConfigSyntax;
import px.server.config.SecretFile;

/**
 * What a cluster's folder remembers, in cluster.conf. Every later release must read version 1.
 *
 * @param nodes the nodes that are completely set up; none while the cluster is being created
 */
record ClusterState(
    Ports ports,
    PostgresPrograms programs,
    List<Integer> nodes,
    Passwords passwords,
    Overrides overrides) {

  static final String FILE = "cluster.conf";

  private static final int FORMAT_VERSION = 1;
  private static final String SET = "set.";

  record Passwords(String superuser, String replicator, String coordinator, String worker) {
    static Passwords generate() {
      return new Passwords(
          SecretFile.newSecret(),
          SecretFile.newSecret(),
          SecretFile.newSecret(),
          SecretFile.newSecret());
    }
  }

  ClusterState withNodes(List<Integer> changed) {
    return new ClusterState(
        ports, programs, changed.stream().sorted().toList(), passwords, overrides);
  }

  static ClusterState read(Path folder) {
    ConfigFile file = ConfigFile.read(folder.resolve(FILE));
    if (file.integer("format_version", 1, Integer.MAX_VALUE, 0) != FORMAT_VERSION) {
      throw file.mistake("this release of px reads only format_version " + FORMAT_VERSION);
    }
    var overrides = new LinkedHashMap<String, String>();
    ConfigSyntax.parse(folder.resolve(FILE))
        .forEach((name, value) -> {
          if (name.startsWith(SET)) {
            overrides.put(name.substring(SET.length()), value);
          }
        });
    return new ClusterState(
        new Ports(file.port("port", 0)),
        new PostgresPrograms(Path.of(required(file, "pg_bin"))),
        file.value("nodes", ClusterState::numbers).orElse(List.of()),
        new Passwords(
            required(file, "superuser_password"),
            required(file, "replicator_password"),
            required(file, "coordinator_password"),
            required(file, "worker_password")),
        new Overrides(overrides));
  }

  private static String required(ConfigFile file, String name) {
    return file.text(name).orElseThrow(() -> file.missing(name));
  }

  private static List<Integer> numbers(String text) {
    if (!text.matches("1(,[2-8])*")) {
      throw new ConfigException("expected node numbers, such as 1,2,3");
    }
    return Splitter.on(',').splitToStream(text).map(Integer::valueOf).toList();
  }

  void write(Path folder) throws IOException {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("format_version", String.valueOf(FORMAT_VERSION));
    values.put("port", String.valueOf(ports.coordinator()));
    values.put("pg_bin", programs.folder().toString());
    values.put("nodes", nodes.stream().map(String::valueOf).collect(Collectors.joining(",")));
    values.put("superuser_password", passwords.superuser());
    values.put("replicator_password", passwords.replicator());
    values.put("coordinator_password", passwords.coordinator());
    values.put("worker_password", passwords.worker());
    overrides.values().forEach((name, value) -> values.put(SET + name, value));
    Folders.writePrivate(folder.resolve(FILE), ConfigSyntax.format(values));
  }
}
