package px.server.cluster;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import px.server.config.Address;
import px.server.config.ServerUrl;

/**
 * A coordinator and a worker for each server, all on this machine.
 *
 * @param primary the primary, under the coordinator's role
 * @param primaryAsWorker the primary, under the workers' role
 * @param servers the server of each node, by the node's number, under the workers' role
 */
public record Deployment(
    Ports ports,
    ServerUrl primary,
    ServerUrl primaryAsWorker,
    SortedMap<Integer, ServerUrl> servers,
    Overrides overrides) {

  static final String SECRET_FILE = "secret";

  public static String nodeName(int node) {
    return "node" + node;
  }

  public Deployment withoutWorkers() {
    return new Deployment(ports, primary, primaryAsWorker, new TreeMap<>(), overrides);
  }

  Map<String, String> coordinatorFile() {
    var file = new LinkedHashMap<String, String>();
    file.put("port", String.valueOf(ports.coordinator()));
    file.put("motion_port", String.valueOf(ports.motion()));
    file.put("http_port", String.valueOf(ports.http()));
    file.put("primary_url", primary.withPassword());
    file.put("worker_user", primaryAsWorker.user());
    file.put("worker_password", primaryAsWorker.password().orElse(""));
    file.put("secret_file", SECRET_FILE);
    file.putAll(overrides.of(Overrides.Target.COORDINATOR));
    return file;
  }

  Map<String, String> workerFile(int node, ServerUrl server) {
    var file = new LinkedHashMap<String, String>();
    file.put("node_name", nodeName(node));
    file.put("port", String.valueOf(ports.worker(node)));
    file.put("server_url", server.withPassword());
    file.put("primary_url", primaryAsWorker.withPassword());
    file.put("coordinator_address", new Address(Ports.HOST, ports.motion()).toString());
    file.put("secret_file", SECRET_FILE);
    file.put("temp_directory", nodeName(node) + ".temp");
    file.putAll(overrides.of(Overrides.Target.WORKER));
    return file;
  }
}
