package px.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerUrlTest {
  private static ServerUrl parse(String text) {
    return ServerUrl.parse(text, Map.of(), "me");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          postgresql://                               | postgresql://me@localhost:5432/postgres
          postgres://u:p%40+s@h:1/d%20b               | postgresql://u:p%40%2Bs@h:1/d%20b
          postgresql://u:p@ss@h/d                     | postgresql://u:p%40ss@h:5432/d
          postgresql://a,[::1]:2/d?sslmode=require    | postgresql://me@a:5432,[::1]:2/d?sslmode=require
          postgresql:///d?host=h&port=7&user=u        | postgresql://u@h:7/d
          host=a,b port=1,2 user=u password='a \\' b' | postgresql://u:a%20%27%20b@a:1,b:2/postgres
          """)
  void readsWhatLibpqReads(String text, String canonical) {
    assertThat(parse(text).withPassword()).isEqualTo(canonical);
    assertThat(parse(canonical)).isEqualTo(parse(text));
  }

  @Test
  void variablesFillWhatTheUrlLeavesOut() {
    var variables = Map.of("PGHOST", "h", "PGPORT", "9", "PGUSER", "u", "PGPASSWORD", "p");
    assertThat(ServerUrl.parse("postgresql:///d", variables, "me").withPassword())
        .isEqualTo("postgresql://u:p@h:9/d");
    assertThat(ServerUrl.parse("postgresql://v@i:1", variables, "me"))
        .hasToString("postgresql://v@i:1/postgres");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql://u:hunter2/x@h/d",
        "postgresql://u:hunter2%@h",
        "postgresql://u:hunter2@h:port",
        "postgresql://u:hunter2@h?colour=red",
        "jdbc:postgresql://h/d?password=hunter2",
        "host=/var/run/postgresql password=hunter2",
        "hunter2"
      })
  void aMistakeNeverShowsThePassword(String text) {
    assertThatThrownBy(() -> parse(text))
        .isInstanceOf(ConfigException.class)
        .hasMessageNotContaining("hunter2");
  }
}
