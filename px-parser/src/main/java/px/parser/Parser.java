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

  private static final String WARM_UP =
      """
      with recent as (select o.id, o.total * (1 - o.rate) as net, extract(year from o.day) as y
        from shop.orders o left outer join lines l on l.id = o.id and l.note not like '%x%', parts
        where o.day >= date '2020-01-01' + interval '3' month and o.n between 1 and 2.5 - $1
          and (o.kind in ('a', 'b') or not exists (select * from t where t.a <> o.a) or b is null))
      select y, count(*), count(distinct id), sum(case when net > 0 then net else 0 end) / 7.0 total,
        substring(c from 1 for 2), coalesce(cast(a as numeric(9, 2)), b::int), d ->> 'k',
        rank() over (partition by y order by avg(net) desc), min(a) filter (where a < 1)
      from (select * from recent union all select a from u join v using (k)) as s (a, b)
      where id in (select id from w) and a = (select max(a) from w) group by y, 2
      having sum(net) <= 3 order by total desc, y limit 10 offset 1;
      """;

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

  /** Loads the grammar and fills its caches, which would otherwise delay the first query. */
  public static void warmUp() {
    for (int i = 0; i < 50; i++) {
      parse(WARM_UP, true);
    }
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
