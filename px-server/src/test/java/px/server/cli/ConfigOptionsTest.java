package px.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import px.server.testing.TestCluster.Ended;

/** What {@code --check} passes must also start. */
class ConfigOptionsTest {
  private static final String COORDINATOR =
      "primary_url = 'postgresql://localhost/postgres'\nsecret_file = 'secret'\n";
  private static final String WORKER =
      COORDINATOR
          + "server_url = 'postgresql://localhost/postgres'\ncoordinator_address = 'localhost'\n";

  @TempDir Path folder;

  @BeforeEach
  void writeSecret() throws IOException {
    Files.writeString(folder.resolve("secret"), "s".repeat(32));
  }

  @Test
  void soundFilesPass() throws IOException {
    var valid = new Ended(0, folder.resolve("px.conf") + " is valid\n");
    assertThat(check("coordinator", COORDINATOR)).isEqualTo(valid);
    assertThat(check("worker", WORKER)).isEqualTo(valid);
  }

  @Test
  void hostRulesAreChecked() throws IOException {
    assertRefused(check("coordinator", COORDINATOR + "listen_addresses = '*'"), "needs hba_file");
    Files.writeString(folder.resolve("rules"), "host all all 10.0.0.0/8 nonsense\n");
    assertRefused(check("coordinator", COORDINATOR + "hba_file = 'rules'"), "nonsense");
  }

  @Test
  void theSecretIsChecked() throws IOException {
    Files.writeString(folder.resolve("secret"), "short");
    assertRefused(check("coordinator", COORDINATOR), "fewer than 16 characters");
    assertRefused(check("worker", WORKER), "fewer than 16 characters");
  }

  private Ended check(String command, String config) throws IOException {
    Path file = Files.writeString(folder.resolve("px.conf"), config);
    return Px.run(command, "--config", file.toString(), "--check");
  }

  private static void assertRefused(Ended ended, String cause) {
    assertThat(ended.status()).isNotZero();
    assertThat(ended.output()).contains(cause);
  }
}
