package px.server.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.postgresql.util.PSQLException;
import px.catalog.SqlError;
import px.hints.Hints;
import px.server.config.Bundled;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

class SettingTest {
  private static final List<String> VALUES =
      List.of(
          "",
          " ",
          "on",
          "ON",
          "o",
          "of",
          "off",
          "t",
          "TRUE",
          "truer",
          "y",
          "n",
          "no",
          "1",
          "0",
          "2",
          "10",
          " on",
          " 7 ",
          "-1",
          "+5",
          "010",
          "0x1F",
          "2.5",
          "3.5",
          "1e2",
          "1,000",
          "abc",
          "100000",
          "3000000000",
          "500us",
          "1500us",
          "200ms",
          "1 s",
          "90s",
          "1.001min",
          "60min",
          "1.5h",
          "1d",
          "25d",
          "1S",
          "1sec",
          "1MB",
          "100B",
          "2048kB",
          "1.5GB",
          "1mb",
          "1TB",
          "2TB",
          "-1s");

  /** Each of PostgreSQL's settings beside a definition of the same type and range. */
  private static final Map<String, ValueType> TWINS =
      Map.of(
          "enable_sort", new ValueType.Bool(),
          "lock_timeout", new ValueType.Quantity(0, Integer.MAX_VALUE, Units.MILLISECONDS),
          "work_mem", new ValueType.Quantity(64, Integer.MAX_VALUE, Units.KILOBYTES),
          "default_statistics_target", new ValueType.Quantity(1, 10000, Units.NONE));

  @Test
  void valuesAreReadPrintedAndRefusedAsPostgresDoes() throws SQLException {
    try (Connection postgres = TestCluster.servers().connectPrimary("postgres")) {
      for (String name : TWINS.keySet()) {
        for (String value : VALUES) {
          assertThat(byPx(name, value))
              .as("%s = '%s'", name, value)
              .isEqualTo(byPostgres(postgres, name, value));
        }
      }
    }
  }

  private static String byPx(String name, String value) {
    try {
      return TWINS.get(name).normalize(name, value);
    } catch (SqlError e) {
      return e.sqlState() + e.getMessage() + e.hint();
    }
  }

  private static String byPostgres(Connection postgres, String name, String value)
      throws SQLException {
    try {
      return Sql.value(postgres, "SELECT set_config('%s', '%s', true)".formatted(name, value));
    } catch (PSQLException e) {
      var error = e.getServerErrorMessage();
      // From 17 on, the bounds of a range carry the unit too.
      String message = error.getMessage().replaceAll("(?<=[0-9]) (ms|kB)(?= \\.\\.|\\))", "");
      return e.getSQLState() + message + error.getHint();
    }
  }

  @Test
  void hintsLieOverPlaceholdersAndTheCeilingOverBoth() {
    var stored =
        Map.of(Setting.DOP_PER_NODE, "5", Setting.USE_CACHE, "nonsense", Setting.NODES, " ");
    PxSettings session =
        PxSettings.DEFAULTS.with(Setting.NODES, "a, b").withPlaceholders(stored::get);
    assertThat(session.dop()).isEqualTo(5);
    assertThat(session.useCache()).isTrue();
    assertThat(session.nodes()).isEmpty();
    var messages = new ArrayList<Hints.Message>();
    Hints hints =
        Hints.ofComment(
            "/*+ PX(7) Set(polar_px_max_workers_number 0) Set(polar_px_scan_unit_size 1)"
                + " Set(polar_typo 1) Set(work_mem 1GB) Set(polar_px_use_cache maybe) */");
    PxSettings hinted = session.withHints(hints, messages::add).withWorkerCeiling(30);
    assertThat(List.of(hinted.forced(), hinted.dop(), hinted.maxWorkers(), hinted.scanUnitSize()))
        .isEqualTo(List.of(true, 7, 30, 512));
    assertThat(messages)
        .extracting(Hints.Message::text)
        .containsExactly(
            "parameter \"polar_px_scan_unit_size\" cannot be changed now",
            "unrecognized configuration parameter \"polar_typo\"",
            "parameter \"polar_px_use_cache\" requires a Boolean value");
    PxSettings deaf = session.with(Setting.ENABLE_HINT, "off");
    assertThat(deaf.withHints(hints, messages::add)).isEqualTo(deaf);
  }

  @Test
  void theManualHasTheDefinitions() throws IOException {
    String table = Stream.of(Setting.values()).map(SettingTest::row).collect(Collectors.joining());
    assertThat(Files.readString(TestCluster.ROOT.resolve("docs/settings.md")))
        .contains("|---|\n" + table + "\n");
  }

  private static String row(Setting setting) {
    String values =
        switch (setting.type()) {
          case ValueType.Bool _ -> "Boolean";
          case ValueType.Names _ -> "names, with commas";
          case ValueType.Choice choice -> String.join(", ", choice.words());
          case ValueType.Quantity(int min, int max, Units units) ->
              (max == Integer.MAX_VALUE ? min + " or more" : min + " to " + max)
                  + (units == Units.NONE ? "" : ", in " + units.base());
        };
    String scope =
        switch (setting.scope()) {
          case SESSION -> "anyone";
          case CAPPED -> "anyone may lower";
          case SERVER -> "server";
          case WORKER -> "worker's file";
        };
    String initial = setting.defaultValue().isEmpty() ? "''" : setting.defaultValue();
    return "| `%s` | `%s` | %s | %s | %s |\n"
        .formatted(setting.sqlName(), initial, values, scope, setting.description());
  }

  @Test
  void ordinaryRolesAreGrantedExactlyTheSettingsThatAnyoneMaySet() {
    String grant = Bundled.text("sql/roles.sql").split("GRANT SET ON PARAMETER|TO PUBLIC", -1)[1];
    assertThat(grant.strip().split(",\\s*", -1))
        .containsExactlyElementsOf(
            Stream.of(Setting.values())
                .filter(setting -> setting.scope() == Setting.Scope.SESSION)
                .map(Setting::placeholder)
                .toList());
  }
}
