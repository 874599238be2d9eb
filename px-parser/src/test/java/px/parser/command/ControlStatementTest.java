package px.parser.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import px.parser.command.ControlStatement.Assign;
import px.parser.command.ControlStatement.Level;
import px.parser.command.ControlStatement.Query;
import px.parser.command.ControlStatement.TableWorkers;

class ControlStatementTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SET a = 1                                   | SESSION | a   | 1
          /* c */ set LOCAL "A" TO -05;               | SESSION | A   | -5
          SET SESSION a.b = On                        | SESSION | a.b | on
          ALTER SYSTEM SET a = 'x', y                 | SYSTEM  | a   | x,y
          ALTER ROLE ALL IN DATABASE "set" SET a = 1.5 | CATALOG | a   | 1.5
          ALTER DATABASE d SET a TO $$it's$$          | CATALOG | a   | it's
          """)
  void assignments(String sql, Level level, String name, String values) {
    var assign = (Assign) ControlStatement.parse(sql).orElseThrow();
    assertThat(assign.level()).isEqualTo(level);
    assertThat(assign.name()).isEqualTo(name);
    assertThat(String.join(",", assign.values())).isEqualTo(values);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET a",
        "SET a = ",
        "SET a = 1 2",
        "SET a = $1",
        "SET a = 30s",
        "SHOW a b",
        "ALTER TABLE t ALTER c SET (px_workers = 1)",
        "ALTER TABLE t SET (toast.px_workers = 1)",
        "ALTER TABLE t SET (px_workers = 1",
        "ALTER INDEX i SET (px_workers = 1)",
        "DROP EXTENSION a, b"
      })
  void theseAreLeftToPostgres(String sql) {
    assertThat(ControlStatement.parse(sql)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER TABLE s.t SET (px_workers = -1)                | -1 | ALTER TABLE s.t RESET (px_workers)
          ALTER TABLE t SET (px_workers=4, a=1), ADD c int     | 4  | ALTER TABLE t SET ( a=1), ADD c int
          ALTER TABLE ONLY t SET (a=1, PX_WORKERS=4, b=2)      | 4  | ALTER TABLE ONLY t SET (a=1 , b=2)
          ALTER TABLE t RESET (a, px_workers)                  | 0  | ALTER TABLE t RESET (a, px_workers)
          CREATE TABLE t (px_workers int) WITH (px_workers=2)  | 2  | CREATE TABLE t (px_workers int)
          CREATE TEMP TABLE t WITH (a, px_workers) AS SELECT 1 | true | CREATE TEMP TABLE t WITH (a ) AS SELECT 1
          """)
  void pxWorkersIsTakenOut(String sql, String value, String rest) {
    var change = (TableWorkers) ControlStatement.parse(sql).orElseThrow();
    assertThat(change.values()).containsExactly(value);
    assertThat(Edit.apply(sql, change.edits()).replaceAll(" +", " ").strip()).isEqualTo(rest);
  }

  @Test
  void onlyRealCallsAreFound() {
    String sql =
        "SELECT 'set_config(a,b,c)', mine.current_setting('a'), t.set_config,"
            + " pg_catalog.current_setting('a'::text, true), set_config($1, f(x, y), false)";
    var query = (Query) ControlStatement.parse(sql).orElseThrow();
    assertThat(query.calls())
        .extracting(call -> call.span().of(sql))
        .containsExactly(
            "pg_catalog.current_setting('a'::text, true)", "set_config($1, f(x, y), false)");
  }

  @Test
  void noTextMakesItThrow() {
    List<String> starts = List.of("SET", "ALTER TABLE t SET", "CREATE TABLE t WITH", "SELECT", "");
    List<String> pieces =
        List.of(
            "(", "(", ")", ")", ",", "=", "px_workers", "set_config", "'a'", "$1", "-", ".", "'");
    var random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      var text = new StringBuilder(starts.get(round % starts.size()));
      random.ints(round % 9, 0, pieces.size()).forEach(i -> text.append(' ').append(pieces.get(i)));
      String sql = text.toString();
      if (ControlStatement.parse(sql).orElse(null) instanceof TableWorkers change) {
        assertThat(Edit.apply(sql, change.edits())).startsWith(sql.substring(0, 13));
      }
    }
  }
}
