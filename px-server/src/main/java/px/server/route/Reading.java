package px.server.route;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.hints.Hints;
import px.parser.Parser;
import px.parser.lex.Lexer;
import px.parser.lex.Splitter;
import px.parser.lex.Token;
import px.parser.tree.Expression;
import px.parser.tree.Statement;
import px.parser.tree.Statement.Copy;
import px.parser.tree.Statement.Execute;
import px.parser.tree.Statement.Explain;
import px.parser.tree.Statement.Prepare;
import px.parser.tree.Statement.Select;
import px.server.session.Portal;
import px.server.session.Turn;

/**
 * A statement, parsed and unwrapped down to its query.
 *
 * @param outer the statement itself: the query, or an EXPLAIN, COPY or EXECUTE of it
 * @param prepared set if the query is that of an SQL EXECUTE
 */
record Reading(Statement outer, Select select, @Nullable Prepared prepared) {
  /** An EXECUTE, and what the backend holds under its name. */
  record Prepared(Execute execute, List<Integer> parameterTypes, String source) {}

  private static final String LOOK_UP =
      """
      SELECT statement, from_sql, pg_catalog.array_to_string(parameter_types::pg_catalog.oid[], ' ')
      FROM pg_catalog.pg_prepared_statement() WHERE name OPERATOR(pg_catalog.=) $1\
      """;

  private static final Pattern MOMENT =
      Pattern.compile("(?i)\\W*(now|today|tomorrow|yesterday)\\b.*");

  /** Throws {@link Unsupported} or {@link px.parser.ParseException} if it holds no query for PX. */
  static Reading of(Turn turn, Client client, Asked asked, String sql) {
    boolean standardStrings = !client.state().backslashEscapes();
    Statement outer = Parser.parse(sql, standardStrings);
    Statement inner =
        switch (outer) {
          case Explain explain -> explain.statement();
          case Copy copy -> copy.select();
          default -> outer;
        };
    Portal portal = asked.portal();
    if (portal != null) {
      boolean reused = !portal.statementName().isEmpty();
      requireSameLiterals(client, sql, reused, asked.statement().literalRules());
    }
    return switch (inner) {
      case Select select -> new Reading(outer, select, null);
      case Execute execute -> ofExecute(turn, client, outer, execute);
      default -> throw notAQuery();
    };
  }

  /** The statement whose plan says what the primary would do. */
  String planned() {
    return prepared == null ? select.text() : prepared.execute().text();
  }

  Hints hints(String sql) {
    return prepared == null || sql.contains("/*+") ? Hints.of(sql) : Hints.of(prepared.source());
  }

  private static Reading ofExecute(Turn turn, Client client, Statement outer, Execute execute) {
    if (!execute.arguments().stream().allMatch(Reading::isConstant)) {
      throw new Unsupported("an argument of EXECUTE is not a constant");
    }
    List<List<@Nullable String>> found = Helpers.run(turn, LOOK_UP, execute.name()).rows();
    if (found.isEmpty()) {
      throw new Unsupported("there is no such prepared statement");
    }
    boolean standardStrings = !client.state().backslashEscapes();
    String source = Objects.requireNonNull(found.getFirst().get(0));
    String body = source;
    if ("t".equals(found.getFirst().get(1))) {
      source = prepareAmong(source, execute.name(), standardStrings);
      body = ((Prepare) Parser.parse(source, standardStrings)).body();
    }
    requireSameLiterals(client, body, true, client.rulesAtFirstPrepare());
    List<Integer> types =
        Pattern.compile("\\d+")
            .matcher(Objects.requireNonNull(found.getFirst().get(2)))
            .results()
            .map(oid -> Integer.parseUnsignedInt(oid.group()))
            .toList();
    if (Parser.parse(body, standardStrings) instanceof Select select) {
      return new Reading(outer, select, new Prepared(execute, types, source));
    }
    throw notAQuery();
  }

  /** The backend keeps the whole message that a PREPARE came in. */
  private static String prepareAmong(String message, String name, boolean standardStrings) {
    List<String> matching =
        Splitter.split(message, standardStrings).stream()
            .map(span -> span.of(message))
            .filter(sql -> {
              var lexer = new Lexer(sql, standardStrings);
              return lexer.next().isWord("prepare") && lexer.next().value().equals(name);
            })
            .toList();
    if (matching.size() != 1) {
      throw new Unsupported("one message prepared that name more than once");
    }
    return matching.getFirst();
  }

  /** The arguments are evaluated more than once, so they must have no effects. */
  private static boolean isConstant(Expression argument) {
    return switch (argument) {
      case Expression.Literal _, Expression.SessionValue _ -> true;
      case Expression.Cast cast -> isConstant(cast.value());
      case Expression.ArrayOf array -> array.elements().stream().allMatch(Reading::isConstant);
      case Expression.Operator(List<String> name, Expression left, Expression right) ->
          List.of("+", "-", "*", "/", "||").contains(String.join(".", name))
              && (left == null || isConstant(left))
              && isConstant(right);
      default -> false;
    };
  }

  /** The backend read a prepared statement's literals when it was prepared; px reads them now. */
  private static void requireSameLiterals(
      Client client, String sql, boolean reused, int rulesThen) {
    boolean rulesChanged = rulesThen != client.state().literalRules();
    if (!reused && !rulesChanged) {
      return;
    }
    for (Token token : Lexer.tokens(sql, !client.state().backslashEscapes())) {
      if (token.kind() != Token.Kind.STRING) {
        continue;
      }
      if (MOMENT.matcher(token.value()).matches()) {
        throw new Unsupported(
            "'%s' was fixed when the statement was prepared".formatted(token.value()));
      }
      String written = sql.substring(token.start(), token.end());
      if (rulesChanged && written.chars().anyMatch(c -> Character.isDigit(c) || c == '\\')) {
        throw new Unsupported(
            "the time zone or a date style has changed since the statement was prepared");
      }
    }
  }

  private static Unsupported notAQuery() {
    return new Unsupported("the statement is not a query");
  }
}
