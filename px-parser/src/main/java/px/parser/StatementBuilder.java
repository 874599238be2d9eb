package px.parser;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import px.parser.grammar.SqlParser;
import px.parser.tree.Statement;
import px.parser.tree.Statement.Option;

/** Builds a {@link Statement} from its parse tree. */
final class StatementBuilder {
  private final String sql;
  private final QueryBuilder queries = new QueryBuilder();

  StatementBuilder(String sql) {
    this.sql = sql;
  }

  Statement statement(SqlParser.StatementContext context) {
    return switch (context) {
      case SqlParser.SelectStatementContext c -> select(c.query());
      case SqlParser.ExecuteStatementContext c -> execute(c.execute());
      case SqlParser.ExplainStatementContext c -> explain(c);
      case SqlParser.PrepareStatementContext c ->
          new Statement.Prepare(
              Names.word(c.name()),
              c.typeName().stream().map(TypeBuilder::typeName).toList(),
              source(c.preparedBody()),
              source(c));
      case SqlParser.DeallocateStatementContext c ->
          new Statement.Deallocate(c.name() == null ? null : Names.word(c.name()), source(c));
      case SqlParser.CopyStatementContext c ->
          new Statement.Copy(
              select(c.subquery().query()),
              c.optionList() != null
                  ? options(c.optionList())
                  : c.oldCopyOption().stream().map(StatementBuilder::oldCopyOption).toList(),
              source(c));
      default -> throw new AssertionError(context.getClass());
    };
  }

  private Statement.Select select(SqlParser.QueryContext context) {
    return new Statement.Select(queries.query(context), source(context));
  }

  private Statement.Execute execute(SqlParser.ExecuteContext context) {
    List<SqlParser.ExpressionContext> arguments =
        context.expressions() == null ? List.of() : context.expressions().expression();
    return new Statement.Execute(
        Names.word(context.name()),
        queries.expressions().list(arguments),
        arguments.stream().map(this::source).toList(),
        source(context));
  }

  private Statement explain(SqlParser.ExplainStatementContext context) {
    List<Option> options = new ArrayList<>();
    if (context.optionList() != null) {
      options.addAll(options(context.optionList()));
    }
    if (context.analyze != null) {
      options.add(new Option("analyze", List.of(), false));
    }
    if (context.verbose != null) {
      options.add(new Option("verbose", List.of(), false));
    }
    Statement inner =
        context.query() != null ? select(context.query()) : execute(context.execute());
    return new Statement.Explain(List.copyOf(options), inner, source(context));
  }

  private static List<Option> options(SqlParser.OptionListContext context) {
    return context.option().stream().map(StatementBuilder::option).toList();
  }

  private static Option option(SqlParser.OptionContext context) {
    String name = Names.word(context.label());
    return new Option(
        name.equals("analyse") ? "analyze" : name,
        context.optionValue().stream().map(ParserRuleContext::getText).toList(),
        context.star != null);
  }

  private static Option oldCopyOption(SqlParser.OldCopyOptionContext context) {
    if (context.format != null) {
      return new Option("format", List.of(context.format.getText()), false);
    }
    if (context.key == null) {
      return new Option("force_quote", Names.list(context.names()), context.star != null);
    }
    List<String> values =
        context.StringLiteral() == null ? List.of() : List.of(context.StringLiteral().getText());
    return new Option(context.key.getText(), values, false);
  }

  private String source(ParserRuleContext context) {
    return sql.substring(context.getStart().getStartIndex(), context.getStop().getStopIndex() + 1);
  }
}
