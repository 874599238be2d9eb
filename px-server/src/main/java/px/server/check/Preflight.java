package px.server.check;

import static px.server.check.Finding.Severity.FATAL;
import static px.server.check.Finding.Severity.NOTE;
import static px.server.check.Finding.Severity.NO_PX;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;
import px.server.WritablePrimary;
import px.server.cluster.Deployment;
import px.server.cluster.Ports;
import px.server.cluster.PostgresPrograms;
import px.server.config.ServerUrl;

/** Checks the servers, the roles and the ports of a deployment. It changes nothing. */
public final class Preflight {
  private static final String RUN_ROLES = "run sql/roles.sql and connect as px_coordinator, or ";
  private static final String SYSTEM_ID = "SELECT system_identifier::text FROM pg_control_system()";
  private static final Map<String, String> REPLICATION =
      Map.of("replication", "true", "preferQueryMode", "simple");

  private final Deployment deployment;
  private final List<Finding> findings = new ArrayList<>();

  private Preflight(Deployment deployment) {
    this.deployment = deployment;
  }

  public static List<Finding> check(Deployment deployment) {
    var preflight = new Preflight(deployment);
    preflight.checkPorts();
    preflight.checkPrimary().ifPresent(preflight::checkNodes);
    return preflight.findings;
  }

  private void checkPorts() {
    Ports ports = deployment.ports();
    var needed = new ArrayList<>(List.of(ports.coordinator(), ports.motion(), ports.http()));
    deployment.servers().keySet().forEach(node -> needed.add(ports.worker(node)));
    Optional<Integer> taken = needed.stream().filter(port -> !Ports.isFree(port)).findFirst();
    findings.add(
        taken
            .map(port -> "port " + port + " is in use")
            .map(text -> new Finding(FATAL, text, "stop what uses it, or choose another --port"))
            .orElse(Finding.ok("ports " + needed.stream().sorted().toList() + " are free")));
  }

  /** Returns the cluster's system identifier, if the primary is fit for the other checks. */
  private Optional<String> checkPrimary() {
    ServerUrl url = deployment.primary();
    try (Connection primary = connect(url)) {
      if (isTrue(primary, "pg_is_in_recovery()")) {
        findings.add(new Finding(FATAL, url + " is a replica", "give the primary to --primary"));
        return Optional.empty();
      }
      if (!checkVersion(primary.getMetaData().getDatabaseMajorVersion())) {
        return Optional.empty();
      }
      checkCoordinatorRole(primary, Sql.identifier(url.user()));
      return Optional.of(Rows.one(primary, SYSTEM_ID, row -> row.getString(1)));
    } catch (SQLException e) {
      findings.add(LoginFailures.explain(FATAL, url, "all", e));
      return Optional.empty();
    }
  }

  private boolean checkVersion(int version) {
    int oldest = PostgresPrograms.OLDEST_VERSION;
    int newest = PostgresPrograms.NEWEST_VERSION;
    String text = "the primary runs PostgreSQL " + version;
    return require(
        version >= oldest && version <= newest,
        text,
        "%s, but PX needs %d to %d".formatted(text, oldest, newest),
        version < oldest ? "upgrade PostgreSQL" : "upgrade px");
  }

  private void checkCoordinatorRole(Connection primary, String role) throws SQLException {
    String replicates =
        "(SELECT rolreplication OR rolsuper FROM pg_roles WHERE rolname = current_user)";
    if (!isTrue(primary, "current_setting('max_wal_senders')::int > 0")) {
      findings.add(
          new Finding(
              NO_PX,
              "the primary sends no WAL, which tells px what has changed",
              "set wal_level = replica and max_wal_senders = 10, and restart PostgreSQL"));
    } else if (!isTrue(primary, replicates)) {
      findings.add(
          new Finding(
              NO_PX,
              "role " + role + " may not stream WAL",
              RUN_ROLES + "ALTER ROLE " + role + " REPLICATION"));
    } else {
      checkStream();
    }
    requireGrant(primary, role, "pg_has_role('pg_monitor', 'USAGE')", "watch locks", "pg_monitor");
    requireGrant(
        primary,
        role,
        "has_column_privilege('pg_authid', 'rolpassword', 'SELECT')",
        "check clients' passwords",
        "SELECT (rolname, rolpassword, rolvaliduntil, rolcanlogin) ON pg_authid");
    requireGrant(
        primary,
        role,
        "has_function_privilege('pg_show_all_file_settings()', 'EXECUTE')",
        "read what ALTER SYSTEM sets",
        "EXECUTE ON FUNCTION pg_show_all_file_settings()");
  }

  private void checkStream() {
    ServerUrl url = deployment.primary().at(new WritablePrimary(deployment.primary()).get());
    try (var _ = url.connect(url.database(), REPLICATION)) {
      findings.add(Finding.ok("role " + Sql.identifier(url.user()) + " may stream WAL"));
    } catch (SQLException e) {
      findings.add(LoginFailures.explain(NO_PX, url, "replication", e));
    }
  }

  private void requireGrant(
      Connection connection, String role, String condition, String action, String grant)
      throws SQLException {
    require(
        isTrue(connection, condition),
        "role %s may %s".formatted(role, action),
        "role %s may not %s".formatted(role, action),
        RUN_ROLES + "GRANT %s TO %s".formatted(grant, role));
  }

  private void checkNodes(String systemId) {
    ServerUrl primary = deployment.primaryAsWorker();
    String role = Sql.identifier(primary.user());
    try (Connection connection = connect(primary)) {
      if (isTrue(connection, "current_setting('is_superuser')::bool")) {
        String text = "the workers log in as the superuser " + role;
        findings.add(new Finding(NOTE, text, "for production, use the roles of sql/roles.sql"));
      } else if (isTrue(connection, "pg_has_role('pg_read_all_data', 'USAGE')")) {
        findings.add(Finding.ok("role " + role + " may read every table"));
      } else {
        String text = "PX runs only on the tables that role " + role + " may read";
        String fix = "GRANT pg_read_all_data TO " + role + ", or see sql/grant-schema.sql";
        findings.add(new Finding(NOTE, text, fix));
      }
    } catch (SQLException e) {
      findings.add(LoginFailures.explain(FATAL, primary, "all", e));
      return;
    }
    deployment.servers().tailMap(2).values().forEach(replica -> checkReplica(replica, systemId));
  }

  private void checkReplica(ServerUrl url, String systemId) {
    try (Connection replica = connect(url)) {
      if (!systemId.equals(Rows.one(replica, SYSTEM_ID, row -> row.getString(1)))) {
        String fix = "name a streaming replica of this primary, made with pg_basebackup";
        findings.add(new Finding(FATAL, url + " belongs to another cluster", fix));
      } else if (!isTrue(replica, "pg_is_in_recovery()")) {
        String fix = "leave it out: with no --replica, a worker attaches to the primary";
        findings.add(new Finding(FATAL, url + " is a primary, not a replica", fix));
      } else {
        findings.add(Finding.ok(url + " is a replica of the primary"));
      }
    } catch (SQLException e) {
      findings.add(LoginFailures.explain(FATAL, url, "all", e));
    }
  }

  private boolean require(boolean holds, String ifSo, String ifNot, String fix) {
    findings.add(holds ? Finding.ok(ifSo) : new Finding(NO_PX, ifNot, fix));
    return holds;
  }

  private static Connection connect(ServerUrl url) throws SQLException {
    // Among several hosts, the driver takes a read-only session for a replica.
    String options = "-c search_path=pg_catalog,pg_temp -c default_transaction_read_only=off";
    return url.connect(url.database(), Map.of("options", options));
  }

  private static boolean isTrue(Connection connection, String condition) throws SQLException {
    return Rows.one(connection, "SELECT " + condition, row -> row.getBoolean(1));
  }
}
