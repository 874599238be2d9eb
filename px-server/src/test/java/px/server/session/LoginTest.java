package px.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.catalog.connect.ConnectionPools;
import px.server.auth.HostRules;
import px.server.auth.Verifiers;
import px.server.config.Address;
import px.server.config.ServerUrl;
import px.server.config.ServiceRole;
import px.server.config.TlsFiles;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.wire.Messages;
import px.server.wire.RawClient;
import px.server.wire.Reply;
import px.server.wire.Startup;

/** Logins through a door in this JVM, to a primary that has TLS and a role for each method. */
class LoginTest {
  private static final String WHO =
      "SELECT current_user, ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
  private static final Duration PATIENT = Duration.ofMinutes(1);

  @TempDir static Path folder;
  private static TestCluster cluster;
  private static ConnectionPools pools;
  private static TlsFiles doorTls;

  @BeforeAll
  static void startPrimary() throws Exception {
    cluster = TestCluster.ownServers(0, Map.of());
    pools = new ConnectionPools(cluster.local().url(1, ServiceRole.COORDINATOR), 1);
    doorTls = certificate(folder, "door");
    try (Connection admin = cluster.connectPrimary("postgres")) {
      Path data = Path.of(Sql.value(admin, "SHOW data_directory"));
      Path key = certificate(data, "server").key();
      Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
      Files.setOwner(key, Files.getOwner(data));
      Path rules = Path.of(Sql.value(admin, "SHOW hba_file"));
      Files.writeString(
          rules,
          """
          host all trusted,trusted_md5 all trust
          host all clear all password
          host all legacy all md5
          """
              + Files.readString(rules));
      Sql.execute(
          admin,
          """
          CREATE ROLE modern LOGIN PASSWORD 'sécret'; CREATE ROLE clear LOGIN PASSWORD 'sécret';
          CREATE ROLE trusted LOGIN PASSWORD 'sécret';
          CREATE ROLE expired LOGIN PASSWORD 'sécret' VALID UNTIL '2000-01-01';
          SET password_encryption = md5;
          CREATE ROLE legacy LOGIN PASSWORD 'sécret'; CREATE ROLE trusted_md5 LOGIN PASSWORD 'sécret'\
          """);
      Sql.execute(admin, "ALTER SYSTEM SET ssl = on");
      Sql.execute(admin, "SELECT pg_reload_conf()");
      Await.until("the primary to take up TLS", () -> Sql.value(admin, "SHOW ssl").equals("on"));
    }
  }

  @AfterAll
  static void stopPrimary() {
    pools.close();
    cluster.close();
  }

  @ParameterizedTest
  @CsvSource({"disable,disable", "disable,require", "require,disable", "require,require"})
  void everyMethodWorksWithTlsOnEitherLeg(String clientMode, String primaryMode) {
    try (FrontDoor door = open(primaryMode, HostRules.LOOPBACK, 10, PATIENT)) {
      String encrypted = primaryMode.equals("require") ? "t" : "f";
      for (String role : List.of("modern", "legacy", "clear")) {
        assertThat(psql(door, role, "sécret", "sslmode=" + clientMode))
            .isEqualTo(role + "|" + encrypted);
        assertThat(psql(door, role, "wrong", "sslmode=" + clientMode))
            .contains("FATAL:  password authentication failed for user \"%s\"".formatted(role));
      }
      for (String role : List.of("nobody", "expired")) {
        assertThat(psql(door, role, "sécret", "sslmode=" + clientMode))
            .contains("FATAL:  password authentication failed for user \"%s\"".formatted(role));
      }
    }
  }

  @Test
  void channelBindingCanBeRequired() throws SQLException {
    try (FrontDoor door = open("require", HostRules.LOOPBACK, 10, PATIENT)) {
      String verified =
          "sslmode=verify-full channel_binding=require sslrootcert=" + doorTls.certificate();
      assertThat(psql(door, "modern", "sécret", verified)).isEqualTo("modern|t");
      for (String negotiation : List.of("postgres", "direct")) {
        var options =
            Map.of(
                "sslmode", "require", "channelBinding", "require", "sslNegotiation", negotiation);
        try (Connection jdbc = TestCluster.connect(url(door, "modern", "sécret"), options)) {
          assertThat(Sql.value(jdbc, WHO)).isEqualTo("modern|t");
        }
      }
    }
  }

  @Test
  void primaryIsVerifiedWhenTheUrlSaysSo() {
    String wrongAuthority = "verify-ca&sslrootcert=" + doorTls.certificate();
    try (FrontDoor door = open(wrongAuthority, HostRules.LOOPBACK, 10, PATIENT)) {
      assertThat(psql(door, "modern", "sécret", ""))
          .contains("px could not connect to the primary");
    }
  }

  @Test
  void hostRulesDoNotLendOutThePrimarysTrust() throws IOException {
    try (FrontDoor door = open("disable", HostRules.LOOPBACK, 10, PATIENT)) {
      assertThat(psql(door, "trusted", "wrong", "")).isEqualTo("trusted|f");

      door.reload(policy(rules("host all clear all reject\nhost all all all md5"), 10, PATIENT));
      for (String role : List.of("trusted", "trusted_md5")) {
        assertThat(psql(door, role, "sécret", "")).isEqualTo(role + "|f");
        assertThat(psql(door, role, "wrong", "")).contains("password authentication failed");
      }
      assertThat(psql(door, "clear", "sécret", "")).contains("px's host rules reject connection");

      door.reload(policy(rules("hostssl all all all scram-sha-256"), 10, PATIENT));
      assertThat(psql(door, "modern", "sécret", "sslmode=disable"))
          .contains("no entry in px's host rules");
      assertThat(psql(door, "clear", "sécret", "sslmode=require"))
          .contains("weaker password method");
    }
  }

  @Test
  void primaryWordsOtherRefusals() {
    try (FrontDoor door = open("disable", HostRules.LOOPBACK, 10, PATIENT)) {
      assertThat(psql(door, "modern", "sécret", "dbname=missing"))
          .contains("FATAL:  database \"missing\" does not exist");
    }
  }

  @Test
  void connectionsAreLimitedButCancelStillWorks() throws Exception {
    try (FrontDoor door = open("disable", HostRules.LOOPBACK, 1, PATIENT);
        RawClient only = RawClient.logIn(url(door, "trusted", ""));
        Connection admin = cluster.connectPrimary("postgres")) {
      assertThatThrownBy(() -> RawClient.logIn(url(door, "trusted", "")))
          .hasMessage("sorry, too many clients already");
      only.send(new Messages().query("SELECT pg_sleep(600)".getBytes(UTF_8)));
      String sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
      Await.until("the sleep to begin", () -> Sql.value(admin, sleeping).equals("1"));
      only.cancel(only.cancelKey());
      assertThat(only.until(Reply.READY, 1))
          .contains("E ERROR 57014 canceling statement due to user request");
    }
  }

  @Test
  void silentClientIsDropped() throws IOException {
    try (FrontDoor door = open("disable", HostRules.LOOPBACK, 10, Duration.ofMillis(100));
        var silent = new RawClient(address(door))) {
      assertThat(silent.untilClosed()).isEmpty();
    }
  }

  @Test
  void badStartupPacketsAreRefused() throws IOException {
    try (FrontDoor door = open("disable", HostRules.LOOPBACK, 10, PATIENT)) {
      assertThat(answerTo(door, "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)))
          .containsExactly("E FATAL 08P01 invalid length of startup packet");
      assertThat(answerTo(door, new byte[] {0, 0, 0, 8, 0, 2, 0, 0}))
          .containsExactly(
              "E FATAL 0A000 unsupported frontend protocol 2.0: server supports 3.0 to 3.2");
      assertThat(answerTo(door, new byte[] {0, 0, 0, 9, 0, 3, 0, 0, 0}))
          .containsExactly("E FATAL 28000 no PostgreSQL user name specified in startup packet");
      try (var eager = new RawClient(address(door))) {
        eager.send(new Startup.TlsRequest().write().query("SELECT 1".getBytes(UTF_8)));
        assertThat(eager.untilClosed())
            .containsExactly("E FATAL 08P01 received unencrypted data after SSL request");
      }
      try (var early = new RawClient(address(door))) {
        var login = new Startup.Login(RawClient.VERSION_3_0, Map.of("user", "modern"));
        early.send(login.write().query("SELECT 1".getBytes(UTF_8)));
        assertThat(early.untilClosed())
            .last()
            .isEqualTo("E FATAL 08P01 expected password response, got message type 81");
      }
    }
  }

  @Test
  void closingTheDoorTellsIdleClients() throws IOException {
    FrontDoor door = open("disable", HostRules.LOOPBACK, 10, PATIENT);
    try (RawClient idle = RawClient.logIn(url(door, "trusted", ""))) {
      door.close();
      assertThat(idle.untilClosed())
          .containsExactly("E FATAL 57P01 terminating connection due to administrator command");
    }
  }

  private static List<String> answerTo(FrontDoor door, byte[] bytes) throws IOException {
    try (var client = new RawClient(address(door))) {
      client.send(bytes);
      return client.untilClosed();
    }
  }

  private static FrontDoor open(
      String primaryMode, HostRules rules, int limit, Duration loginTimeout) {
    Address primary = cluster.primary("postgres").hosts().getFirst();
    ServerUrl url =
        ServerUrl.parse("postgresql://%s/postgres?sslmode=%s".formatted(primary, primaryMode));
    return new FrontDoor(
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        policy(rules, limit, loginTimeout),
        new FrontDoor.Services(
            new Primary(url, () -> primary), Verifiers.in(pools), new RelayEverything()));
  }

  private static DoorPolicy policy(HostRules rules, int limit, Duration loginTimeout) {
    return new DoorPolicy(rules, Optional.of(DoorPolicy.tlsContext(doorTls)), limit, loginTimeout);
  }

  private static HostRules rules(String text) throws IOException {
    return HostRules.read(Files.writeString(folder.resolve("hba.conf"), text));
  }

  private static Address address(FrontDoor door) {
    return new Address("127.0.0.1", door.port());
  }

  private static ServerUrl url(FrontDoor door, String role, String password) {
    return cluster.primary("postgres").at(address(door)).as(role, Optional.of(password));
  }

  /** The password goes through a file, which keeps its encoding whatever this JVM's locale. */
  private static String psql(FrontDoor door, String role, String password, String options) {
    try {
      Path file = Files.writeString(folder.resolve("pgpass"), "*:*:*:*:" + password);
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      String target = "dbname=postgres passfile=%s %s".formatted(file, options);
      ProcessBuilder psql = cluster.client(url(door, role, ""), "psql", "-XAtw", target, "-c", WHO);
      psql.environment().remove("PGPASSWORD");
      return TestCluster.run(psql, "").output().strip();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static TlsFiles certificate(Path in, String name) {
    var files = new TlsFiles(in.resolve(name + ".crt"), in.resolve(name + ".key"));
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -sha384 -nodes -days 2 -subj"
            + " /CN=%s -addext subjectAltName=IP:127.0.0.1 -out %1$s.crt -keyout %1$s.key";
    var openssl = new ProcessBuilder(command.formatted(name).split(" ")).directory(in.toFile());
    assertThat(TestCluster.run(openssl, "").status()).isZero();
    return files;
  }

  private static final class RelayEverything implements Interceptor, Interceptor.Factory {
    @Override
    public Map<String, String> startupParameters(Map<String, String> fromClient) {
      return fromClient;
    }

    @Override
    public Interceptor open(SessionHandle session) {
      return this;
    }

    @Override
    public Turn.Task onLogin() {
      return _ -> Turn.Ending.ANSWERED;
    }

    @Override
    public Optional<Command> recognize(String statement) {
      return Optional.empty();
    }

    @Override
    public Turn.Task onQuery(Statement statement) {
      return null;
    }

    @Override
    public Turn.Task onExecute(Portal portal, int rowLimit) {
      return null;
    }

    @Override
    public void relayed(Statement statement) {}

    @Override
    public void tookLong(Statement statement) {}

    @Override
    public void transactionEnded() {}
  }
}
