package px.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.server.settings.Setting;
import px.server.testing.TestCluster;

class ConfigTest {
  private static final String WORKER =
      """
      server_url = 'postgresql://replica:5434/postgres'
      primary_url = 'postgresql://primary/postgres'
      coordinator_address = 'px:7000'
      secret_file = 'secret'
      worker_user = 'px_worker'
      worker_password = 'it''s #1'
      polar_px_cache_size = 512MB
      """;

  @TempDir Path folder;

  @BeforeEach
  void writeSecret() throws IOException {
    Files.writeString(folder.resolve("secret"), "\uFEFF0123456789abcdef\r\n");
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("px.conf"), text);
  }

  @Test
  void readsAWorker() throws IOException {
    WorkerConfig config = WorkerConfig.read(file(WORKER));
    assertThat(config.server()).hasToString("postgresql://px_worker@replica:5434/postgres");
    assertThat(config.primary().password()).contains("it's #1");
    assertThat(config.coordinator()).isEqualTo(new Address("px", 7000));
    assertThat(config.secretFile().read()).isEqualTo("0123456789abcdef");
    assertThat(config.cacheBytes()).isEqualTo(512L << 20);
    assertThat(config.toString()).doesNotContain("#1");
  }

  @Test
  void aFileAsPeopleSaveItReadsLikeACleanOne() throws IOException {
    WorkerConfig clean = WorkerConfig.read(file(WORKER));
    String messy =
        "\uFEFF# a comment\r\n\r\n  SERVER_URL\t=\t\"postgresql://replica:5434/postgres\"  \r\n"
            + "Primary_Url postgresql://primary/postgres # no equals sign\r\n"
            + "coordinator_address=px:7000\rsecret_file = ./secret\r\nworker_user = px_worker\n"
            + "worker_password = 'it\\'s #1'#\r\npolar_px_cache_size = 1GB\r\nnode_name = ''\r\n"
            + "polar_px_cache_size\u00a0= 0.5 gb";
    assertThat(WorkerConfig.read(file(messy))).isEqualTo(clean);
    Path latin1 = Files.writeString(folder.resolve("px.conf"), "# café\n" + WORKER, ISO_8859_1);
    assertThat(WorkerConfig.read(latin1)).isEqualTo(clean);
    Files.writeString(folder.resolve("rest.conf"), WORKER);
    assertThat(WorkerConfig.read(file("include_if_exists 'none'\ninclude 'rest.conf'")))
        .isEqualTo(clean);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          prot = 1                   | unrecognized configuration parameter "prot"
          port = 70000               | 70000 is outside the valid range for parameter "port" (0 .. 65535)
          port = 5,450               | invalid value for parameter "port": "5,450"
          port =                     | syntax error in the value of "port"
          polar_px_cache_size = 1G   | Valid units for this parameter are "B", "kB", "MB", "GB", and "TB".
          worker_password = 'hunter2 | syntax error in the value of "worker_password"
          [worker]                   | syntax error: expected name = value
          secret_file = missing      | missing": No such file or directory
          server_url = 'mysql://hunter2@h' | server_url: invalid connection URL
          coordinator_address = 'px 5451' | invalid host or port number; write host:port
          include 'px.conf'          | does one include itself?
          """)
  void aMistakeNamesTheFileTheLineAndTheCause(String line, String cause) throws IOException {
    Path file = file(WORKER + line);
    assertThatThrownBy(() -> WorkerConfig.read(file))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(file + ":8: ")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void whatIsMissingOrNotTextIsNamed() throws IOException {
    Path empty = file("");
    assertThatThrownBy(() -> WorkerConfig.read(empty))
        .hasMessage(empty + ": parameter \"server_url\" is required");
    Files.writeString(empty, WORKER, UTF_16);
    assertThatThrownBy(() -> WorkerConfig.read(empty)).hasMessageContaining("save it as UTF-8");
    assertThatThrownBy(() -> WorkerConfig.read(Path.of("/dev/zero"))).hasMessageContaining("1 MB");
  }

  @Test
  void whatIsWrittenIsReadBack() throws IOException {
    var values = Map.of("a", "it's \\ \"#\"\r\n\t$1 é", "b.c", "");
    assertThat(ConfigSyntax.parse(file(ConfigSyntax.format(values)))).isEqualTo(values);
  }

  @Test
  void theCommentedLinesOfEtcShowTheDefaults() throws IOException {
    String coordinator = Files.readString(TestCluster.ROOT.resolve("etc/coordinator.conf"));
    CoordinatorConfig config = CoordinatorConfig.read(file(coordinator));
    CoordinatorConfig spelledOut = CoordinatorConfig.read(file(uncommented(coordinator)));
    assertThat(spelledOut).usingRecursiveComparison().ignoringFields("settings").isEqualTo(config);
    for (Setting setting : Setting.values()) {
      assertThat(spelledOut.settings().show(setting)).isEqualTo(setting.defaultValue());
    }
    assertThat(config.authenticationTimeout()).isEqualTo(Duration.ofMinutes(1));
    assertThat(config.primaryAsWorker().user()).isEqualTo("px_worker");
    String worker = Files.readString(TestCluster.ROOT.resolve("etc/worker.conf"));
    WorkerConfig defaults = WorkerConfig.read(file(worker));
    assertThat(WorkerConfig.read(file(uncommented(worker))))
        .usingRecursiveComparison()
        .ignoringFields("tempFolder")
        .isEqualTo(defaults);
  }

  private static String uncommented(String text) {
    return text.replaceAll("(?m)^#(?=\\w+ = )", "");
  }
}
