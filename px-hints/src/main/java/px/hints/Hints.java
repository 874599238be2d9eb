package px.hints;

import java.util.List;
import java.util.Optional;
import px.parser.lex.Lexer;
import px.parser.lex.Token;

/**
 * What a statement's hint comment asks for, with conflicts already settled. Relation names are the
 * aliases of the query, case-sensitive.
 *
 * @param settings in the order written; {@code PX(n)} appears here as {@code polar_px_dop_per_node}
 * @param messages what was wrong with the comment; each goes to the client as an INFO
 */
public record Hints(
    Route route,
    List<Assignment> settings,
    Optional<Leading> leading,
    List<Rows> rows,
    List<Motion> motions,
    List<Message> messages) {

  public static final Hints NONE =
      new Hints(Route.UNSPECIFIED, List.of(), Optional.empty(), List.of(), List.of(), List.of());

  private static final String OPENING = "/*+";

  public Hints {
    settings = List.copyOf(settings);
    rows = List.copyOf(rows);
    motions = List.copyOf(motions);
    messages = List.copyOf(messages);
  }

  /** The hints of a statement's first hint comment, wherever it stands outside quotes. */
  public static Hints of(String statement) {
    if (statement.contains(OPENING)) {
      var lexer = new Lexer(statement, true);
      for (Token token = lexer.nextOrComment();
          token.kind() != Token.Kind.END;
          token = lexer.nextOrComment()) {
        if (token.kind() == Token.Kind.COMMENT && token.value().startsWith(OPENING)) {
          return ofComment(token.value());
        }
      }
    }
    return NONE;
  }

  /** Parses a whole comment, from its opening slash, star and plus sign to its end. Never fails. */
  public static Hints ofComment(String comment) {
    return HintParser.parse(comment);
  }

  /** The motion asked for under the join that brings in this relation. */
  public Optional<Motion.Kind> motionOf(String relation) {
    return motions.stream().filter(m -> m.relation().equals(relation)).map(Motion::kind).findAny();
  }

  /** {@code PX()}, {@code NoPX()} or neither. */
  public enum Route {
    UNSPECIFIED,
    PX,
    NO_PX
  }

  /** {@code Set(name value)}, with the name in lower case. */
  public record Assignment(String name, String value) {}

  /** {@code Broadcast(t)} or {@code Redistribute(t)}. */
  public record Motion(String relation, Kind kind) {
    /** How the relation's rows reach the join. */
    public enum Kind {
      BROADCAST,
      REDISTRIBUTE
    }
  }

  /** An INFO for the client. An empty detail is left out. */
  public record Message(String text, String detail) {}
}
