package px.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import px.server.cluster.LocalCluster;
import px.server.cluster.Ports;
import px.server.config.Address;
import px.server.config.ServerUrl;
import px.server.config.ServiceRole;
import px.server.testing.Await;
import px.server.testing.TestCluster;
import px.server.testing.TestCluster.Ended;

class CheckCommandTest {
  private static final TestCluster LONE = TestCluster.ownServers(0, Map.of());
  private static final ServerUrl SUPERUSER = LONE.primary("postgres");

  @AfterAll
  static void stop() {
    LONE.close();
  }

  private static Ended check(ServerUrl primary, String... more) {
    var words = new ArrayList<>(List.of("check", "--primary", primary.withPassword()));
    words.addAll(List.of(more));
    if (!words.contains("--port")) {
      words.addAll(List.of("--port", String.valueOf(Ports.free().coordinator())));
    }
    return Px.run(words.toArray(String[]::new));
  }

  private static void assertOneProblem(Ended ended, String... texts) {
    assertThat(ended.status()).isEqualTo(1);
    assertThat(ended.output())
        .containsOnlyOnce("MISSING")
        .contains(texts)
        .doesNotContain("\tat ", SUPERUSER.password().orElseThrow());
  }

  @Test
  void aHealthyClusterPasses() {
    TestCluster cluster = TestCluster.servers();
    String replica = "postgresql://" + cluster.local().ports().server(2);
    Ended ended = check(cluster.primary("postgres"), "--replica", replica);
    assertThat(ended.status()).as(ended.output()).isZero();
    assertThat(ended.output()).contains("is a replica of the primary", "log in as the superuser");
  }

  @Test
  void theServiceRolesPassWithSeveralHostsAndTheirPasswordsInPgpass(@TempDir Path folder)
      throws IOException {
    LocalCluster cluster = TestCluster.servers().local();
    var lines = new ArrayList<String>();
    for (ServiceRole role : ServiceRole.values()) {
      ServerUrl url = cluster.url(1, role);
      lines.add(
          "%s:*:%s:%s".formatted(url.hosts().getFirst(), url.user(), url.password().orElseThrow()));
    }
    String url =
        "postgresql://px_coordinator@%s,%s"
            .formatted(cluster.ports().server(2), cluster.ports().server(1));
    var check =
        new ProcessBuilder(
            Px.command("check", "--primary=" + url, "--port=" + Ports.free().coordinator()));
    check.environment().put("PGPASSFILE", Files.write(folder.resolve("pgpass"), lines).toString());
    assertThat(TestCluster.run(check, "").output())
        .contains("may stream WAL", "\"px_worker\" may read every table")
        .doesNotContain("MISSING");
  }

  @Test
  void eachMistakeGetsOneMessageWithItsFix() {
    TestCluster other = TestCluster.servers();
    assertOneProblem(
        check(SUPERUSER.as("postgres", Optional.of("x"))),
        "password authentication failed",
        "PGPASSWORD");
    assertOneProblem(check(SUPERUSER.in("nowhere")), "database \"nowhere\" does not exist");
    assertOneProblem(
        check(SUPERUSER.at(new Address(Ports.HOST, LONE.local().ports().http()))),
        "listen_addresses");
    assertOneProblem(check(other.node(2, "postgres")), "is a replica", "--primary");
    assertOneProblem(
        check(SUPERUSER, "--replica", other.node(2, "postgres").withPassword()), "another cluster");
    assertOneProblem(check(SUPERUSER, "--replica", SUPERUSER.withPassword()), "is a primary");
    String taken = String.valueOf(SUPERUSER.hosts().getFirst().port());
    assertOneProblem(check(SUPERUSER, "--port", taken), "port " + taken + " is in use", "--port");
  }

  @Test
  void theFixesThatItPrintsAreEnough() throws IOException {
    LONE.runScript(SUPERUSER, "CREATE ROLE plain LOGIN PASSWORD 'plain'");
    ServerUrl plain = SUPERUSER.as("plain", Optional.of("plain"));
    Path hba = LONE.local().server(1).data().resolve("pg_hba.conf");
    Files.writeString(hba, "host all all 127.0.0.1/32 scram-sha-256\n");
    List<String> fixes =
        check(plain)
            .output()
            .lines()
            .filter(line -> line.contains(", or ALTER") || line.contains(", or GRANT"))
            .map(line -> line.substring(line.indexOf(", or ") + 5) + ";")
            .toList();
    assertThat(fixes).hasSize(4);
    LONE.runScript(SUPERUSER, String.join("\n", fixes) + "SELECT pg_reload_conf();");
    Await.until("the reload", () -> check(plain).output().contains("pg_hba.conf"));
    String line = "host replication plain 127.0.0.1/32 scram-sha-256\n";
    assertOneProblem(check(plain), line);
    Files.writeString(hba, line + Files.readString(hba) + line.replace("plain", "all"));
    LONE.runScript(SUPERUSER, "SELECT pg_reload_conf()");
    Await.until("px check to pass", () -> check(plain).status() == 0);
  }
}
