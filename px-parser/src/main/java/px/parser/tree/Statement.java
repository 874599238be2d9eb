package px.parser.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements that can lead to a PX query. */
public sealed interface Statement {
  /** The statement's own source, from its first token to its last. */
  String text();

  /** SELECT, VALUES or TABLE. */
  record Select(Query query, String text) implements Statement {}

  /**
   * EXPLAIN of a {@link Select} or an {@link Execute}. The old syntax, {@code EXPLAIN ANALYZE
   * VERBOSE}, gives the same options as the one in parentheses.
   */
  record Explain(List<Option> options, Statement statement, String text) implements Statement {}

  /**
   * PREPARE of any statement.
   *
   * @param body the source after AS, unparsed
   */
  record Prepare(String name, List<TypeName> parameterTypes, String body, String text)
      implements Statement {}

  /**
   * EXECUTE.
   *
   * @param argumentTexts the source of each argument
   */
  record Execute(String name, List<Expression> arguments, List<String> argumentTexts, String text)
      implements Statement {}

  /** DEALLOCATE; the name is null for ALL. */
  record Deallocate(@Nullable String name, String text) implements Statement {}

  /**
   * {@code COPY (query) TO STDOUT}. The old syntax ({@code CSV HEADER}) gives the same options as
   * the one in parentheses ({@code format csv, header}).
   */
  record Copy(Select select, List<Option> options, String text) implements Statement {}

  /**
   * An option of EXPLAIN or COPY.
   *
   * @param values none, one, or the members of a list such as {@code force_quote (a, b)}
   * @param star whether the argument is {@code *}
   */
  record Option(String name, List<String> values, boolean star) {}
}
