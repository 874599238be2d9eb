package px.parser;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.CommonToken;
import px.parser.grammar.SqlParser;
import px.parser.lex.Lexer;
import px.parser.lex.Token;
import px.parser.lex.Token.Kind;

/** Gives the lexer's tokens the grammar's types. A token's text is its value. */
final class GrammarTokens {
  private static final Map<String, Integer> LITERALS = literals();
  private static final Set<String> QUERY_STARTS = Set.of("select", "with", "table");
  private static final Set<String> QUERY_CONTINUATIONS =
      Set.of("union", "intersect", "except", "order", "limit", "offset", "fetch", "for");

  private GrammarTokens() {}

  static List<CommonToken> read(String sql, boolean standardStrings) {
    List<Token> source = Lexer.tokens(sql, standardStrings);
    List<CommonToken> tokens = new ArrayList<>(source.size() + 1);
    for (Token token : source) {
      tokens.add(token(type(token), token));
    }
    source.add(new Token(Kind.END, sql.length(), sql.length(), ""));
    tokens.add(token(SqlParser.EOF, source.getLast()));
    markQueries(source, tokens);
    return tokens;
  }

  private static CommonToken token(int type, Token source) {
    CommonToken token = new CommonToken(type, source.value());
    token.setStartIndex(source.start());
    token.setStopIndex(source.end() - 1);
    return token;
  }

  private static int type(Token token) {
    return switch (token.kind()) {
      case WORD -> LITERALS.getOrDefault(token.value(), SqlParser.Identifier);
      case SYMBOL -> LITERALS.getOrDefault(token.value(), SqlParser.Operator);
      case QUOTED_NAME -> SqlParser.Identifier;
      case STRING -> SqlParser.StringLiteral;
      case BIT_STRING -> SqlParser.BitString;
      case INTEGER -> SqlParser.IntegerLiteral;
      case DECIMAL -> SqlParser.DecimalLiteral;
      case PARAMETER -> SqlParser.Parameter;
      case INVALID, COMMENT, END ->
          throw new ParseException("px cannot read the text at character " + (token.start() + 1));
    };
  }

  /**
   * Retypes each parenthesis that holds a query: one that a query's first word follows, or that
   * starts with such a parenthesis and goes on as only a query can.
   */
  private static void markQueries(List<Token> source, List<CommonToken> tokens) {
    Deque<Integer> open = new ArrayDeque<>();
    for (int i = 0; i < source.size(); i++) {
      if (source.get(i).isSymbol("(")) {
        open.push(i);
        if (startsQuery(source, i + 1)) {
          tokens.get(i).setType(SqlParser.QueryOpen);
        }
      } else if (source.get(i).isSymbol(")") && !open.isEmpty()) {
        int start = open.pop();
        if (start > 0
            && tokens.get(start).getType() == SqlParser.QueryOpen
            && source.get(start - 1).isSymbol("(")
            && continuesQuery(source.get(i + 1))) {
          tokens.get(start - 1).setType(SqlParser.QueryOpen);
        }
      }
    }
  }

  private static boolean startsQuery(List<Token> source, int at) {
    Token token = source.get(at);
    return (token.kind() == Kind.WORD && QUERY_STARTS.contains(token.value()))
        || (token.isWord("values") && source.get(at + 1).isSymbol("("));
  }

  private static boolean continuesQuery(Token token) {
    return token.isSymbol(")")
        || (token.kind() == Kind.WORD && QUERY_CONTINUATIONS.contains(token.value()));
  }

  private static Map<String, Integer> literals() {
    Map<String, Integer> types = new HashMap<>();
    for (int type = 1; type <= SqlParser.VOCABULARY.getMaxTokenType(); type++) {
      String quoted = SqlParser.VOCABULARY.getLiteralName(type);
      if (quoted != null) {
        types.put(quoted.substring(1, quoted.length() - 1), type);
      }
    }
    return types;
  }
}
