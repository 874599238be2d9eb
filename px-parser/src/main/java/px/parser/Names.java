package px.parser;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;
import px.parser.grammar.SqlParser;

/** Reads names, keywords and small numbers out of the parse tree. */
final class Names {
  private Names() {}

  /** The value of a rule that matches one token. */
  static String word(ParserRuleContext context) {
    return context.getStart().getText();
  }

  static List<String> list(SqlParser.@Nullable NamesContext context) {
    return context == null ? List.of() : context.name().stream().map(Names::word).toList();
  }

  /** The parts of a dotted name, or of an operator with or without {@code OPERATOR(...)}. */
  static List<String> parts(ParserRuleContext context) {
    List<String> parts = new ArrayList<>(2);
    for (int i = 0; i < context.getChildCount(); i++) {
      if (context.getChild(i) instanceof ParserRuleContext part) {
        parts.add(word(part));
      }
    }
    return parts.isEmpty() ? List.of(word(context)) : List.copyOf(parts);
  }

  static boolean is(@Nullable Token token, String keyword) {
    return token != null && token.getText().equals(keyword);
  }

  static int integer(TerminalNode digits) {
    try {
      return Integer.parseInt(digits.getText());
    } catch (NumberFormatException _) {
      throw ParseException.near(digits.getText());
    }
  }
}
