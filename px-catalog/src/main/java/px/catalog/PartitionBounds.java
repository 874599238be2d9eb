package px.catalog;

import java.util.List;
import java.util.regex.Pattern;
import px.catalog.PartitionBound.Limit;
import px.catalog.PartitionBound.Unbounded;
import px.catalog.PartitionBound.Value;

/** Reads a partition's bound as {@code pg_get_expr} prints it. */
final class PartitionBounds {
  private static final Pattern TOKEN = Pattern.compile("'(?:[^']++|'')*+'|[^\\s,()']+");

  private PartitionBounds() {}

  static PartitionBound parse(String text) {
    List<String> tokens = TOKEN.matcher(text).results().map(match -> match.group()).toList();
    if (tokens.getFirst().equals("DEFAULT")) {
      return new PartitionBound.Default();
    }
    List<String> rest = tokens.subList(3, tokens.size());
    return switch (tokens.get(2)) {
      case "WITH" -> new PartitionBound.Hash();
      case "IN" ->
          new PartitionBound.In(
              rest.stream()
                  .filter(token -> !token.equals("NULL"))
                  .map(PartitionBounds::unquote)
                  .toList(),
              rest.contains("NULL"));
      default -> {
        int to = rest.indexOf("TO");
        yield new PartitionBound.Range(
            limits(rest.subList(0, to)), limits(rest.subList(to + 1, rest.size())));
      }
    };
  }

  private static List<Limit> limits(List<String> tokens) {
    return tokens.stream().map(PartitionBounds::limit).toList();
  }

  private static Limit limit(String token) {
    return switch (token) {
      case "MINVALUE" -> Unbounded.MINVALUE;
      case "MAXVALUE" -> Unbounded.MAXVALUE;
      default -> new Value(unquote(token));
    };
  }

  private static String unquote(String token) {
    return switch (token) {
      case "true" -> "t";
      case "false" -> "f";
      default ->
          token.startsWith("'") ? token.substring(1, token.length() - 1).replace("''", "'") : token;
    };
  }
}
