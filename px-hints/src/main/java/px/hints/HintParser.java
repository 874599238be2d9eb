package px.hints;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import px.hints.HintReader.Argument;
import px.hints.HintReader.Group;
import px.hints.HintReader.Malformed;
import px.hints.HintReader.Word;
import px.hints.Hints.Assignment;
import px.hints.Hints.Message;
import px.hints.Hints.Motion;
import px.hints.Hints.Route;

/**
 * Gives each hint its meaning. As in pg_hint_plan, a hint with wrong arguments is skipped, text
 * that cannot be read ends the comment, and the hints before either still count.
 */
final class HintParser {
  private static final int MAX_LENGTH = 64 * 1024;
  private static final int MAX_MESSAGES = 20;
  private static final int MAX_QUOTED = 1024;
  private static final int MAX_RELATIONS = 256;
  private static final int MAX_DOP = 128;
  private static final String ENABLE_PX = "polar_enable_px";
  private static final Pattern DOP = Pattern.compile("[0-9]{1,9}");
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?([0-9]++\\.?+[0-9]*+|\\.[0-9]++)([eE][+-]?[0-9]++)?");

  private static final Map<Character, Rows.Correction> CORRECTIONS =
      Map.of(
          '#', Rows.Correction.ABSOLUTE,
          '+', Rows.Correction.ADD,
          '-', Rows.Correction.SUBTRACT,
          '*', Rows.Correction.MULTIPLY);

  /** pg_hint_plan's hints for PostgreSQL's own planner: px accepts them and does nothing. */
  private static final Set<String> FOR_THE_PRIMARY =
      Set.of(
          ("seqscan tidscan indexscan indexonlyscan bitmapscan indexscanregexp indexonlyscanregexp"
                  + " bitmapscanregexp noseqscan notidscan noindexscan noindexonlyscan nobitmapscan"
                  + " disableindex nestloop hashjoin mergejoin nonestloop nohashjoin nomergejoin"
                  + " memoize nomemoize parallel")
              .split(" ", -1));

  private final String text;
  private final List<Message> messages = new ArrayList<>();

  /** The hints in force, in the order written, under what each one decides. */
  private final Map<Subject, Placed> accepted = new LinkedHashMap<>();

  private record Subject(String kind, Set<String> names) {}

  private record Placed(int position, List<Object> effects) {}

  private HintParser(String text) {
    this.text = text;
  }

  static Hints parse(String comment) {
    boolean closed = comment.length() >= 5 && comment.endsWith("*/");
    var parser = new HintParser(comment.substring(3, comment.length() - (closed ? 2 : 0)));
    int nested = parser.text.indexOf("/*");
    if (!closed) {
      parser.complain(0, "Unterminated block comment.");
    } else if (nested >= 0) {
      parser.complain(nested, "Nested block comments are not supported.");
    } else if (comment.length() > MAX_LENGTH) {
      parser.complain(0, "A hint comment may have at most " + MAX_LENGTH + " characters.");
    } else {
      parser.readAll();
    }
    return parser.result();
  }

  private void readAll() {
    var reader = new HintReader(text);
    try {
      while (reader.hasMore()) {
        readHint(reader);
      }
    } catch (Malformed e) {
      complain(e.position, e.detail);
    }
  }

  private void readHint(HintReader reader) throws Malformed {
    int at = reader.position();
    String keyword = reader.keyword();
    String lower = keyword.toLowerCase(Locale.ROOT);
    switch (lower) {
      case "px" -> px(at, words(at, reader));
      case "nopx" -> noPx(at, words(at, reader));
      case "set" -> set(at, words(at, reader));
      case "leading" -> leading(at, reader.arguments());
      case "rows" -> rows(at, words(at, reader));
      case "broadcast" -> motion(at, "Broadcast", Motion.Kind.BROADCAST, words(at, reader));
      case "redistribute" ->
          motion(at, "Redistribute", Motion.Kind.REDISTRIBUTE, words(at, reader));
      default -> {
        if (!FOR_THE_PRIMARY.contains(lower)) {
          throw new Malformed(at, "Unrecognized hint keyword \"" + clip(keyword) + "\".");
        }
        reader.arguments();
      }
    }
  }

  private static List<String> words(int at, HintReader reader) throws Malformed {
    var words = new ArrayList<String>();
    for (Argument argument : reader.arguments()) {
      if (!(argument instanceof Word(String word))) {
        throw new Malformed(at, "Closing parenthesis is necessary.");
      }
      words.add(word);
    }
    return words;
  }

  private void px(int at, List<String> words) {
    if (words.isEmpty()) {
      accept(at, "PX", Set.of(), Route.PX);
    } else if (words.size() == 1 && isDop(words.getFirst())) {
      String dop = String.valueOf(Integer.parseInt(words.getFirst()));
      accept(at, "PX", Set.of(), Route.PX, new Assignment("polar_px_dop_per_node", dop));
    } else {
      complain(at, "PX hint accepts only a number of segments from 1 to " + MAX_DOP + ".");
    }
  }

  private static boolean isDop(String word) {
    int dop = DOP.matcher(word).matches() ? Integer.parseInt(word) : 0;
    return dop >= 1 && dop <= MAX_DOP;
  }

  private void noPx(int at, List<String> words) {
    if (words.isEmpty()) {
      accept(at, "PX", Set.of(), Route.NO_PX);
    } else {
      complain(at, "NoPX hint accepts no arguments.");
    }
  }

  private void set(int at, List<String> words) {
    if (words.size() != 2) {
      complain(at, "Set hint requires name and value of GUC parameter.");
      return;
    }
    String name = words.getFirst().toLowerCase(Locale.ROOT);
    var assignment = new Assignment(name, words.getLast());
    if (name.equals(ENABLE_PX)) {
      accept(at, "PX", Set.of(), assignment);
    } else {
      accept(at, "set", Set.of(name), assignment);
    }
  }

  private void leading(int at, List<Argument> arguments) {
    boolean nested = arguments.stream().anyMatch(Group.class::isInstance);
    if (!nested && arguments.size() < 2) {
      complain(at, "Leading hint requires at least two relations.");
    } else if (arguments.size() > MAX_RELATIONS) {
      complain(at, "Leading hint accepts at most " + MAX_RELATIONS + " relations.");
    } else if (nested && (arguments.size() != 1 || !isPairs(arguments.getFirst()))) {
      complain(at, "Leading hint requires two sets of relations when parentheses nests.");
    } else {
      var tree = (Leading.Pair) tree(nested ? arguments.getFirst() : new Group(arguments));
      if (areDistinct(at, tree.relations())) {
        accept(at, "leading", Set.of(), new Leading(tree, nested));
      }
    }
  }

  private static boolean isPairs(Argument argument) {
    return !(argument instanceof Group(List<Argument> members))
        || (members.size() == 2 && members.stream().allMatch(HintParser::isPairs));
  }

  private static Leading.Tree tree(Argument argument) {
    return switch (argument) {
      case Word(String alias) -> new Leading.Relation(alias);
      case Group(List<Argument> members) ->
          members.stream().map(HintParser::tree).reduce(Leading.Pair::new).orElseThrow();
    };
  }

  private void rows(int at, List<String> words) {
    if (words.isEmpty()) {
      complain(at, "Rows hint needs at least one relation followed by one correction term.");
      return;
    }
    String term = words.getLast();
    List<String> relations = words.subList(0, words.size() - 1);
    Rows.Correction correction = CORRECTIONS.get(term.charAt(0));
    String number = term.substring(1);
    if (correction == null) {
      complain(at, "Unrecognized rows value type notation \"" + clip(term) + "\".");
    } else if (!NUMBER.matcher(number).matches() || Double.isInfinite(Double.parseDouble(number))) {
      complain(at, "Rows hint requires valid number as rows estimation.");
    } else if (relations.size() < 2) {
      complain(at, "Rows hint requires at least two relations.");
    } else if (areDistinct(at, relations)) {
      var rows = new Rows(Set.copyOf(relations), correction, Double.parseDouble(number));
      accept(at, "rows", rows.relations(), rows);
    }
  }

  private void motion(int at, String keyword, Motion.Kind kind, List<String> words) {
    if (words.size() == 1) {
      accept(at, "motion", Set.copyOf(words), new Motion(words.getFirst(), kind));
    } else {
      complain(at, keyword + " hint accepts only one relation.");
    }
  }

  private boolean areDistinct(int at, List<String> relations) {
    var seen = new HashSet<String>();
    for (String relation : relations) {
      if (!seen.add(relation)) {
        complain(at, "Relation name \"" + clip(relation) + "\" is duplicated.");
        return false;
      }
    }
    return true;
  }

  private void accept(int at, String kind, Set<String> names, Object... effects) {
    var subject = new Subject(kind, names);
    Placed overruled = accepted.remove(subject);
    if (overruled != null) {
      complain(overruled.position(), "Conflict " + kind + " hint.");
    }
    accepted.put(subject, new Placed(at, List.of(effects)));
  }

  private void complain(int position, String detail) {
    if (messages.size() < MAX_MESSAGES) {
      String near = clip(text.substring(position));
      messages.add(
          new Message("pg_hint_plan: hint syntax error at or near \"" + near + "\"", detail));
    }
  }

  private static String clip(String quoted) {
    return quoted.length() <= MAX_QUOTED ? quoted : quoted.substring(0, MAX_QUOTED) + "...";
  }

  private Hints result() {
    Optional<Route> route = effects(Route.class).stream().findAny();
    return new Hints(
        route.orElse(Route.UNSPECIFIED),
        effects(Assignment.class),
        effects(Leading.class).stream().findAny(),
        effects(Rows.class),
        effects(Motion.class),
        messages);
  }

  private <T> List<T> effects(Class<T> type) {
    return accepted.values().stream()
        .flatMap(placed -> placed.effects().stream())
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }
}
