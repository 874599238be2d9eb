package px.server.config;

import java.util.Map;
import java.util.Optional;

/** The two roles that px logs in as, and how a configuration file names them. */
public enum ServiceRole {
  /** Streams WAL, watches locks and reads password verifiers. */
  COORDINATOR("coordinator"),
  /** Only reads tables. */
  WORKER("worker");

  private final String key;

  ServiceRole(String key) {
    this.key = key;
  }

  /** The name that sql/roles.sql gives the role. */
  public String defaultName() {
    return "px_" + key;
  }

  /**
   * Reads the URL under {@code name} as a login of this role: the role's own keys win over the
   * URL's user and password, and those over the PG* variables.
   */
  Optional<ServerUrl> readUrl(ConfigFile file, String name) {
    Optional<String> user = file.text(key + "_user");
    Optional<String> password = file.text(key + "_password");
    Map<String, String> environment = System.getenv();
    return file.value(name, text -> ServerUrl.parse(text, environment, defaultName()))
        .map(url -> url.as(user.orElse(url.user()), password.or(url::password)));
  }

  /** This role's login to the servers of another role's URL. */
  ServerUrl readLogin(ConfigFile file, ServerUrl servers) {
    return servers.as(file.text(key + "_user").orElse(defaultName()), file.text(key + "_password"));
  }
}
