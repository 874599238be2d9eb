package px.parser.lex;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import px.parser.lex.Token.Kind;

class LexerTest {
  private static String values(String sql) {
    return Lexer.tokens(sql, true).stream()
        .map(token -> token.kind() == Kind.INVALID ? "INVALID" : token.value())
        .collect(joining(" | "));
  }

  @Test
  void foldsOnlyAsciiAndKeepsQuotedNames() {
    assertThat(values("SeLect ÉA \"A\"\"b\" a$1")).isEqualTo("select | Éa | A\"b | a$1");
  }

  @Test
  void cutsNamesBetweenCharacters() {
    assertThat(values("é".repeat(40))).isEqualTo("é".repeat(31));
    assertThat(values("\"" + "a".repeat(70) + "\"")).isEqualTo("a".repeat(63));
  }

  @Test
  void readsEveryFormOfString() {
    assertThat(values("'a''b\\' E'a\\'\\n\\x41\\303\\251\\u00e9''' $$a'$$ $t$ $$ $t$"))
        .isEqualTo("a'b\\ | a'\nAéé' | a' |  $$ ");
    assertThat(values("U&'d\\0061\\+01F600\\\\' u&\"!0041\" /**/ UESCAPE '!' b'01' X'fF' n'a'"))
        .isEqualTo("da😀\\ | A | b01 | xfF | nchar | a");
    assertThat(values("'a' -- note\n 'b' 'c'")).isEqualTo("ab | c");
  }

  @Test
  void backslashesEscapeWhenStringsAreNotStandard() {
    assertThat(Lexer.tokens("'a\\'b'", false)).containsExactly(new Token(Kind.STRING, 0, 6, "a'b"));
  }

  @Test
  void readsNumbers() {
    assertThat(values("1 1. .5 1e-3 1_000 0x1F 0b11 $12 1x"))
        .isEqualTo("1 | 1. | .5 | 1e-3 | 1000 | 31 | 3 | 12 | INVALID | x");
  }

  @Test
  void operatorsShedTrailingSignsAndStopAtComments() {
    assertThat(values("a<-1 a@-1 a!=b a*/*c*/b a::b a=+-b"))
        .isEqualTo(
            "a | < | - | 1 | a | @- | 1 | a | <> | b | a | * | b | a | :: | b | a | = | + | - | b");
  }

  @Test
  void keepsNestedCommentsWhenAsked() {
    assertThat(new Lexer(" /*+ a /* b */ */x", true).nextOrComment())
        .isEqualTo(new Token(Kind.COMMENT, 1, 17, "/*+ a /* b */ */"));
  }

  @Test
  void tokensOfAnyTextAdvanceAndCoverAllButBlanks() {
    String alphabet = "'\"$eEuU&\\/*-+<;.0x1_a \n(é";
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      StringBuilder text = new StringBuilder();
      random.ints(12, 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
      String sql = text.toString();
      Lexer lexer = new Lexer(sql, random.nextBoolean());
      int end = 0;
      for (Token t = lexer.nextOrComment(); t.kind() != Kind.END; t = lexer.nextOrComment()) {
        assertThat(sql.substring(end, t.start())).as(sql).isBlank();
        assertThat(t.end()).as(sql).isGreaterThan(t.start());
        end = t.end();
      }
      assertThat(sql.substring(end)).as(sql).isBlank();
    }
  }
}
