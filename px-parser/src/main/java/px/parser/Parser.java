package px.parser;

import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import px.parser.grammar.SqlParser;
import px.parser.tree.Statement;

/** The way in: one statement's text to its tree. Safe to call from any thread. */
public final class Parser {
  /** The longest statement that is parsed, in characters. */
  public static final int MAX_LENGTH = 1 << 20;

  /** The deepest tree that is built, so that code that walks one cannot run out of stack. */
  public static final int MAX_DEPTH = 250;

  private Parser() {}

  /**
   * Parses one statement, which may end in a semicolon.
   *
   * @param standardStrings the session's {@code standard_conforming_strings}
   * @throws ParseException if the text is anything but one of the {@link Statement}s
   */
  public static Statement parse(String sql, boolean standardStrings) {
    if (sql.length() > MAX_LENGTH) {
      throw new ParseException("the statement is longer than " + MAX_LENGTH + " characters");
    }
    TokenStream tokens =
        new CommonTokenStream(new ListTokenSource(GrammarTokens.read(sql, standardStrings)));
    SqlParser.RootContext root;
    try {
      root = read(tokens, PredictionMode.SLL);
    } catch (ParseCancellationException _) {
      root = readWithFullContext(tokens, sql);
    }
    return new StatementBuilder(sql).statement(root.statement());
  }

  private static SqlParser.RootContext readWithFullContext(TokenStream tokens, String sql) {
    try {
      tokens.seek(0);
      return read(tokens, PredictionMode.LL);
    } catch (ParseCancellationException e) {
      if (e.getCause() instanceof RecognitionException cause
          && cause.getOffendingToken().getType() != Token.EOF) {
        Token token = cause.getOffendingToken();
        int end = Math.min(token.getStopIndex() + 1, token.getStartIndex() + 40);
        throw ParseException.near(sql.substring(token.getStartIndex(), end));
      }
      throw new ParseException("the statement ends too soon");
    }
  }

  private static SqlParser.RootContext read(TokenStream tokens, PredictionMode mode) {
    SqlParser parser = new DepthLimitedParser(tokens);
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    parser.getInterpreter().setPredictionMode(mode);
    return parser.root();
  }

  static ParseException tooDeep() {
    return new ParseException("the statement is nested more than " + MAX_DEPTH + " levels deep");
  }

  /** Stops before deep nesting can overflow the stack. */
  private static final class DepthLimitedParser extends SqlParser {
    private int depth;

    DepthLimitedParser(TokenStream tokens) {
      super(tokens);
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
      super.enterRule(context, state, rule);
      descend();
    }

    @Override
    public void exitRule() {
      depth--;
      super.exitRule();
    }

    @Override
    public void enterRecursionRule(ParserRuleContext context, int state, int rule, int precedence) {
      super.enterRecursionRule(context, state, rule, precedence);
      descend();
    }

    @Override
    public void unrollRecursionContexts(ParserRuleContext parent) {
      depth--;
      super.unrollRecursionContexts(parent);
    }

    private void descend() {
      // One level of the tree takes a few rules.
      if (++depth > 4 * MAX_DEPTH) {
        throw tooDeep();
      }
    }
  }
}
