package px.parser.lex;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SplitterTest {
  private static final List<String> STATEMENTS =
      List.of(
          "select ';', \";\", E'\\';', $$;$$, $a$ $$; $a$",
          "/*+ PX(2); /* ; */ */ select 1 -- ;\n",
          "begin",
          "end",
          "select begin atomic from t",
          "create rule r as on insert to t do (delete from a; delete from b)",
          "create function f() returns int begin atomic end",
          "create function begin(begin atomic) returns int return 1",
          "CREATE OR REPLACE PROCEDURE p() BEGIN ATOMIC select case when a then 1 end;"
              + " select 1 as end, 2 as case; END");

  private static List<String> split(String sql) {
    return Splitter.split(sql, true).stream().map(span -> span.of(sql)).toList();
  }

  @Test
  void leavesOutEmptyStatements() {
    assertThat(split(" ; /* a */ ;select 1;; -- b")).containsExactly("select 1");
  }

  @Test
  void anUnendedStringTakesTheRest() {
    assertThat(split("select 1;select 'a;b")).containsExactly("select 1", "select 'a;b");
  }

  @Test
  void joinedStatementsComeApartAgain() {
    Random random = new Random(1);
    for (int round = 0; round < 2_000; round++) {
      List<String> chosen =
          random.ints(1 + round % 5, 0, STATEMENTS.size()).mapToObj(STATEMENTS::get).toList();
      String separator = random.nextBoolean() ? ";" : "; ;";
      assertThat(split(String.join(separator, chosen))).isEqualTo(chosen);
    }
  }
}
