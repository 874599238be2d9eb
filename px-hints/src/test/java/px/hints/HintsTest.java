package px.hints;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import px.hints.Hints.Assignment;
import px.hints.Hints.Message;
import px.hints.Hints.Motion;
import px.hints.Hints.Route;
import px.hints.Leading.Pair;
import px.hints.Leading.Relation;

class HintsTest {
  private static Hints hints(String text) {
    return Hints.of("/*+" + text + "*/ SELECT 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/*+ PX(6) */ EXPLAIN SELECT 1",
        "EXPLAIN (COSTS OFF) /*+ px ( 6 ) */ SELECT 1",
        "/* from an ORM */ -- note\n SELECT /*+\n\tPx(6)\n*/ 1",
        "PREPARE q(int) AS /*+PX(06)*/ SELECT $1 /*+ NoPX() */"
      })
  void theFirstHintCommentCounts(String statement) {
    Hints hints = Hints.of(statement);
    assertThat(hints.route()).isEqualTo(Route.PX);
    assertThat(hints.settings()).containsExactly(new Assignment("polar_px_dop_per_node", "6"));
    assertThat(hints.messages()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT '/*+ PX() */'",
        "SELECT $$/*+ PX() */$$",
        "SELECT 1 AS \"/*+ PX() */\"",
        "-- /*+ PX() */\nSELECT 1",
        "/* + PX() */ SELECT 1",
        "/*+*/ SELECT 1",
        "/*+ SeqScan(a) HashJoin(a b) Parallel(a 2 hard) IndexScan(a a_pkey) */ SELECT 1"
      })
  void theseAskNothingOfPx(String statement) {
    assertThat(Hints.of(statement)).isEqualTo(Hints.NONE);
  }

  @Test
  void leadingIsAListOrATreeOfPairs() {
    var tree = new Pair(new Pair(new Relation("a"), new Relation("B")), new Relation("x \"y\")"));
    assertThat(hints("Leading(a B \"x \"\"y\"\")\")").leading()).contains(new Leading(tree, false));
    assertThat(hints("Leading(((a B) \"x \"\"y\"\")\"))").leading())
        .contains(new Leading(tree, true));
  }

  @ParameterizedTest
  @CsvSource({"#7, 7", "+5, 105", "-30, 70", "-500, 1", "*0.5, 50", "#1e3, 1000"})
  void rowsCorrectsAnEstimate(String term, double corrected) {
    Rows rows = hints("Rows(a b " + term + ")").rows().getFirst();
    assertThat(rows.relations()).isEqualTo(Set.of("a", "b"));
    assertThat(rows.apply(100)).isEqualTo(corrected);
  }

  @Test
  void ofTwoThatConflictTheLastWins() {
    Hints hints =
        hints(
            "PX(4) NoPX() Rows(a b #1) Rows(b a #2) Rows(a c #3) Broadcast(t) Redistribute(t)"
                + " Set(x 1) Set(X 2) Leading(a b) Leading(b a)");
    assertThat(hints.route()).isEqualTo(Route.NO_PX);
    assertThat(hints.settings()).containsExactly(new Assignment("x", "2"));
    assertThat(hints.rows()).extracting(Rows::value).containsExactly(2.0, 3.0);
    assertThat(hints.motionOf("t")).contains(Motion.Kind.REDISTRIBUTE);
    assertThat(hints.leading().orElseThrow().tree().relations()).containsExactly("b", "a");
    assertThat(hints.messages()).hasSize(5).allMatch(m -> m.detail().startsWith("Conflict "));
    assertThat(hints("PX() Set(polar_enable_px off)").route()).isEqualTo(Route.UNSPECIFIED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Foo(a)              | Foo(a)              | Unrecognized hint keyword "Foo".
          PX(6                | ''                  | Closing parenthesis is necessary.
          PX 6)               | 6)                  | Opening parenthesis is necessary.
          Set("a b)           | ''                  | Unterminated quoted string.
          Set("" b)           | ' b)'               | Zero-length delimited string.
          PX() /* x */        | /* x */             | Nested block comments are not supported.
          PX(0)               | PX(0)               | PX hint accepts only a number of segments from 1 to 128.
          PX(a)               | PX(a)               | PX hint accepts only a number of segments from 1 to 128.
          NoPX(1)             | NoPX(1)             | NoPX hint accepts no arguments.
          Set(a)              | Set(a)              | Set hint requires name and value of GUC parameter.
          Leading(a)          | Leading(a)          | Leading hint requires at least two relations.
          Leading((a b) c)    | Leading((a b) c)    | Leading hint requires two sets of relations when parentheses nests.
          Leading(a a)        | Leading(a a)        | Relation name "a" is duplicated.
          Rows(a #1)          | Rows(a #1)          | Rows hint requires at least two relations.
          Rows(a b 1)         | Rows(a b 1)         | Unrecognized rows value type notation "1".
          Rows(a b #NaN)      | Rows(a b #NaN)      | Rows hint requires valid number as rows estimation.
          Broadcast(a b)      | Broadcast(a b)      | Broadcast hint accepts only one relation.
          """)
  void aBadHintIsReportedAndDoesNothing(String text, String near, String detail) {
    var message =
        new Message("pg_hint_plan: hint syntax error at or near \"" + near + "\"", detail);
    assertThat(hints(text))
        .usingRecursiveComparison()
        .ignoringFields("messages")
        .isEqualTo(Hints.NONE);
    assertThat(hints(text).messages()).containsExactly(message);
  }

  @Test
  void wrongArgumentsSkipOneHintAndUnreadableTextEndsTheComment() {
    assertThat(hints("Rows(a #1) PX()").route()).isEqualTo(Route.PX);
    assertThat(hints("PX() Foo(a) NoPX()").route()).isEqualTo(Route.PX);
  }

  @Test
  void noTextMakesItThrowOrFloodTheClient() {
    List<String> pieces =
        List.of("PX", "Leading", "Rows", "Set", "(", "(", ")", ")", "\"", " ", "a", "b", "#", "1");
    var random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      var text = new StringBuilder();
      random.ints(12, 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
      assertThat(hints(text.toString()).messages()).hasSizeLessThan(5);
    }
    assertThat(hints("Leading" + "(".repeat(50_000)).messages()).hasSize(1);
    assertThat(hints("PX() ".repeat(10_000)).messages()).hasSize(20);
    assertThat(hints("PX() ".repeat(1_000_000)).messages()).hasSize(1);
  }
}
