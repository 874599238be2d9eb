package px.server.route;

import com.google.common.base.Ascii;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import px.catalog.Unsupported;
import px.executor.output.RowFormat;
import px.optimizer.explain.ExplainOptions;
import px.parser.tree.Statement.Option;

/**
 * The options of an EXPLAIN or a COPY. The primary has not checked them, so anything that is not
 * plainly valid is {@link Unsupported}, and the primary then runs or refuses it.
 */
final class Options {
  private final String command;
  private final Map<String, Option> unread = new HashMap<>();

  /** {@code analyze} asks for the query to be run. */
  record Explaining(boolean analyze, ExplainOptions options) {}

  private Options(String command, List<Option> options) {
    this.command = command;
    for (Option option : options) {
      if (unread.put(option.name(), option) != null) {
        throw refusal(option.name());
      }
    }
  }

  static Explaining ofExplain(List<Option> list) {
    var options = new Options("EXPLAIN", list);
    boolean analyze = options.flag("analyze", false);
    boolean timing = options.flag("timing", analyze);
    String format = options.text("format", "text");
    options.require(analyze || !timing, "timing");
    options.require(format.equals("text") || format.equals("json"), "format");
    // Plan viewers ask for these by habit. PX reads no buffers, and its own counts are in the plan.
    options.flag("buffers", false);
    options.flag("settings", false);
    options.require(analyze || !options.flag("wal", false), "wal");
    options.unread.remove("wal");
    var chosen =
        new ExplainOptions(
            options.flag("verbose", false),
            options.flag("costs", true),
            timing,
            options.flag("summary", analyze),
            format.equals("json"));
    options.requireAllRead();
    return new Explaining(analyze, chosen);
  }

  static RowFormat ofCopy(List<Option> list, List<String> columns) {
    var options = new Options("COPY", list);
    RowFormat format =
        switch (options.text("format", "text")) {
          case "text" -> options.copyText(columns);
          case "csv" -> options.copyCsv(columns);
          case "binary" -> new RowFormat.CopyBinary();
          default -> throw options.refusal("format");
        };
    options.require(options.text("encoding", "utf8").matches("(?i)utf-?8"), "encoding");
    options.requireAllRead();
    return format;
  }

  private RowFormat copyText(List<String> columns) {
    char delimiter = character("delimiter", '\t');
    require(
        !Character.isLetterOrDigit(delimiter) && delimiter != '\\' && delimiter != '.',
        "delimiter");
    return new RowFormat.CopyText(delimiter, nullText("\\N", "" + delimiter), header(columns));
  }

  private RowFormat copyCsv(List<String> columns) {
    char delimiter = character("delimiter", ',');
    char quote = character("quote", '"');
    require(delimiter != quote, "quote");
    return new RowFormat.CopyCsv(
        delimiter,
        nullText("", "" + delimiter + quote),
        header(columns),
        quote,
        character("escape", quote),
        forceQuote(columns));
  }

  private List<String> header(List<String> columns) {
    return flag("header", false) ? columns : List.of();
  }

  private String nullText(String otherwise, String forbidden) {
    String text = text("null", otherwise);
    require(text.chars().noneMatch(c -> (forbidden + "\r\n").indexOf(c) >= 0), "null");
    return text;
  }

  private Set<Integer> forceQuote(List<String> columns) {
    Option option = unread.remove("force_quote");
    var positions = new HashSet<Integer>();
    if (option == null) {
      return positions;
    }
    for (int i = 0; option.star() && i < columns.size(); i++) {
      positions.add(i);
    }
    for (String name : option.values()) {
      require(columns.contains(name) && positions.add(columns.indexOf(name)), "force_quote");
    }
    require(!positions.isEmpty(), "force_quote");
    return positions;
  }

  private char character(String name, char otherwise) {
    String text = text(name, String.valueOf(otherwise));
    require(text.matches("[\\p{ASCII}&&[^\\r\\n]]"), name);
    return text.charAt(0);
  }

  private boolean flag(String name, boolean otherwise) {
    Option option = unread.get(name);
    if (option != null && option.values().isEmpty() && !option.star()) {
      unread.remove(name);
      return true;
    }
    return switch (Ascii.toLowerCase(text(name, String.valueOf(otherwise)))) {
      case "true", "on", "1" -> true;
      case "false", "off", "0" -> false;
      default -> throw refusal(name);
    };
  }

  private String text(String name, String otherwise) {
    Option option = unread.remove(name);
    if (option == null) {
      return otherwise;
    }
    require(option.values().size() == 1, name);
    return option.values().getFirst();
  }

  private void requireAllRead() {
    unread.keySet().forEach(name -> require(false, name));
  }

  private void require(boolean condition, String option) {
    if (!condition) {
      throw refusal(option);
    }
  }

  private Unsupported refusal(String option) {
    return new Unsupported(
        "PX does not support this use of %s's option \"%s\"".formatted(command, option));
  }
}
