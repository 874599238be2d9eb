package px.parser.command;

import java.util.Comparator;
import java.util.List;
import px.parser.lex.Splitter.Span;

/** New text for a part of a statement. */
public record Edit(Span span, String text) {
  /** Spaces in place of the part, so that the positions in PostgreSQL's errors stay right. */
  static Edit blank(Span span) {
    return new Edit(span, " ".repeat(span.end() - span.start()));
  }

  /** The statement after the edits. One that lies inside another is dropped. */
  public static String apply(String statement, List<Edit> edits) {
    var result = new StringBuilder();
    int copied = 0;
    for (Edit edit : edits.stream().sorted(Comparator.comparingInt(e -> e.span.start())).toList()) {
      if (edit.span.start() >= copied) {
        result.append(statement, copied, edit.span.start()).append(edit.text);
        copied = edit.span.end();
      }
    }
    return result.append(statement, copied, statement.length()).toString();
  }
}
