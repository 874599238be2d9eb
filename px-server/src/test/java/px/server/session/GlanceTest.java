package px.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.parser.lex.Lexer;
import px.parser.lex.Splitter;
import px.parser.lex.Token;
import px.server.session.Glance.Trait;

class GlanceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT 1                                      | QUERY
          select a FROM t;                              | QUERY READS
          (TABLE t)                                     | QUERY READS
          SELECT 'from t', "from", fromage -- from      | QUERY
          SELECT f()                                    | QUERY SETS
          /*+ PX(2) */ EXPLAIN SELECT $1                | QUERY READS HINT PARAMETER
          SELECT $x$ $1; /*+ $$ $x$, E'\\'; from'       | QUERY
          /* a /* nested ; */ ; */ INSERT INTO t TABLE u |
          BEGIN; DELETE FROM t                          | SEVERAL TRANSACTION
          ;; abort ;;                                   | TRANSACTION ROLLBACK
          SET "Polar_Enable_PX" = on                    | PX_NAME SETS
          show all                                      | PX_NAME
          DISCARD ALL                                   | SETS RESET_ALL
          COPY t (a, b) TO STDOUT                       | COPY
          COPY (SELECT 1) TO STDOUT                     | QUERY READS COPY
          EXECUTE q(1)                                  | QUERY READS EXECUTE
          DROP DATABASE shop                            | DATABASE
          """)
  void findsTraits(String sql, String expected) {
    Glance glance = at(sql);
    assertThat(
            Arrays.stream(Trait.values())
                .filter(glance::has)
                .map(Trait::name)
                .collect(joining(" ")))
        .isEqualTo(expected == null ? "" : expected);
  }

  @Test
  void shapeIgnoresLiteralsButNotNamesOrHints() {
    long shape = at("SELECT a FROM t1 WHERE b = 1 AND c = 'x'").shape();
    assertThat(at("select a /* hi */ from T1\nwhere b=23.5 and c='it''s';").shape())
        .isEqualTo(shape);
    assertThat(at("SELECT a FROM t2 WHERE b = 1 AND c = 'x'").shape()).isNotEqualTo(shape);
    assertThat(at("SELECT a FROM t1 WHERE b > 1 AND c = 'x'").shape()).isNotEqualTo(shape);
    assertThat(at("/*+ PX() */ SELECT a FROM t1 WHERE b = 1 AND c = 'x'").shape())
        .isNotEqualTo(shape);
  }

  @Test
  void agreesWithTheLexerOnRandomText() {
    List<String> pieces =
        List.of(
            "'", "''", "\"", "$$", "$a$", " $1 ", "--", "\n", "/*", "*/", ";", " E'", "\\", " a ",
            "é", " ");
    var random = new Random(7);
    int compared = 0;
    for (int i = 0; i < 30_000; i++) {
      String sql =
          random
              .ints(random.nextInt(10), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(joining());
      Glance glance = at(sql);
      List<Token> tokens = Lexer.tokens(sql, true);
      // A string continued on the next line keeps its escapes, which the glance does not follow.
      if (tokens.stream().noneMatch(token -> token.kind() == Token.Kind.INVALID)
          && !(sql.contains("\n") && sql.contains("\\"))) {
        compared++;
        assertThat(glance.has(Trait.SEVERAL))
            .as(sql)
            .isEqualTo(Splitter.split(sql, true).size() > 1);
        assertThat(glance.has(Trait.PARAMETER))
            .as(sql)
            .isEqualTo(tokens.stream().anyMatch(token -> token.kind() == Token.Kind.PARAMETER));
      }
    }
    assertThat(compared).isGreaterThan(5000);
  }

  private static Glance at(String sql) {
    return Glance.at(sql.getBytes(UTF_8), false);
  }
}
