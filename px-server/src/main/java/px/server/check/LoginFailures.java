package px.server.check;

import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import px.catalog.SqlState;
import px.server.check.Finding.Severity;
import px.server.config.ServerUrl;

/** Turns a refused connection into its cause and its fix. */
final class LoginFailures {
  private static final Pattern CLIENT_HOST = Pattern.compile("host \"([^\"]+)\"");

  private LoginFailures() {}

  /** {@code hbaDatabase} is what a pg_hba.conf line for this connection has in its second field. */
  static Finding explain(Severity severity, ServerUrl url, String hbaDatabase, SQLException e) {
    String cause = Objects.toString(e.getMessage(), "").lines().findFirst().orElse("");
    String kind = hbaDatabase.equals("replication") ? "stream WAL from" : "connect to";
    return new Finding(
        severity,
        "could not %s %s: %s".formatted(kind, url, cause.replaceFirst("^FATAL: ", "")),
        fix(url, hbaDatabase, Objects.toString(e.getSQLState(), ""), cause));
  }

  private static String fix(ServerUrl url, String hbaDatabase, String state, String cause) {
    Matcher host = CLIENT_HOST.matcher(cause);
    if (cause.contains("pg_hba.conf") && host.find()) {
      String address = host.group(1) + (host.group(1).contains(":") ? "/128" : "/32");
      return "put this line at the top of pg_hba.conf, then SELECT pg_reload_conf():"
          + "\n          host %s %s %s scram-sha-256".formatted(hbaDatabase, url.user(), address);
    }
    return switch (state) {
      case SqlState.INVALID_PASSWORD, SqlState.SQLSERVER_REJECTED_ESTABLISHMENT_OF_SQLCONNECTION ->
          "give the password of role %s in PGPASSWORD, ~/.pgpass or the URL".formatted(url.user());
      case SqlState.INVALID_AUTHORIZATION_SPECIFICATION ->
          "name a role that may log in; sql/roles.sql creates px's own";
      case SqlState.INVALID_CATALOG_NAME -> "name a database that exists at the end of the URL";
      case SqlState.INSUFFICIENT_PRIVILEGE ->
          "GRANT CONNECT ON DATABASE %s TO %s".formatted(url.database(), url.user());
      case SqlState.TOO_MANY_CONNECTIONS ->
          "raise max_connections or max_wal_senders, and restart PostgreSQL";
      case SqlState.CANNOT_CONNECT_NOW ->
          "wait until the server has started; a replica needs hot_standby = on";
      default -> "check the host and the port, the server's listen_addresses, and the firewall";
    };
  }
}
