package px.parser;

import java.util.List;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;
import px.parser.grammar.SqlParser;
import px.parser.tree.TypeName;

/** Builds type names, turning SQL's spellings into PostgreSQL's. */
final class TypeBuilder {
  private static final List<String> INTERVAL_FIELDS =
      List.of("year", "month", "day", "hour", "minute", "second");

  /** The bit of each of those fields in an interval's type modifier. */
  private static final List<Integer> INTERVAL_BITS = List.of(2, 1, 3, 10, 11, 12);

  private static final int ALL_INTERVAL_FIELDS = 0x7fff;
  private static final int REAL_MANTISSA_BITS = 24;

  private TypeBuilder() {}

  static TypeName typeName(SqlParser.TypeNameContext context) {
    TypeName type;
    if (context.keywordType() != null) {
      type = keywordType(context.keywordType(), List.of(1));
    } else if (context.intervalType() != null) {
      SqlParser.IntervalTypeContext interval = context.intervalType();
      type = interval(interval.IntegerLiteral(), interval.intervalFields());
    } else {
      type =
          new TypeName(Names.parts(context.functionName()), modifiers(context.modifiers()), false);
    }
    return new TypeName(
        type.name(), type.modifiers(), context.bracket != null || context.array != null);
  }

  /**
   * A type spelt with keywords.
   *
   * @param impliedLength of {@code char} and {@code bit}: 1 in a cast, none before a string
   */
  static TypeName keywordType(SqlParser.KeywordTypeContext context, List<Integer> impliedLength) {
    return switch (context) {
      case SqlParser.FloatTypeContext c -> {
        boolean real =
            c.IntegerLiteral() != null && Names.integer(c.IntegerLiteral()) <= REAL_MANTISSA_BITS;
        yield TypeName.builtIn(real ? "float4" : "float8", List.of());
      }
      case SqlParser.NumericTypeContext c -> TypeName.builtIn("numeric", modifiers(c.modifiers()));
      case SqlParser.BitTypeContext c ->
          c.varying != null
              ? TypeName.builtIn("varbit", modifiers(c.modifiers()))
              : fixedLength("bit", c.modifiers(), impliedLength);
      case SqlParser.CharacterTypeContext c ->
          c.varying != null
              ? TypeName.builtIn("varchar", modifiers(c.modifiers()))
              : fixedLength("bpchar", c.modifiers(), impliedLength);
      case SqlParser.TimeTypeContext c ->
          TypeName.builtIn(
              Names.word(c) + (Names.is(c.zone, "with") ? "tz" : ""), modifiers(c.modifiers()));
      default -> TypeName.builtIn(plainName(Names.word(context)), List.of());
    };
  }

  static TypeName interval(
      @Nullable TerminalNode precision, SqlParser.@Nullable IntervalFieldsContext fields) {
    if (fields == null) {
      return TypeName.builtIn(
          "interval",
          precision == null ? List.of() : List.of(ALL_INTERVAL_FIELDS, Names.integer(precision)));
    }
    int last = INTERVAL_FIELDS.indexOf(Names.word(fields.intervalField().getLast()));
    int mask = 0;
    for (int i = INTERVAL_FIELDS.indexOf(Names.word(fields)); i <= last; i++) {
      mask |= 1 << INTERVAL_BITS.get(i);
    }
    TerminalNode digits = fields.IntegerLiteral();
    return TypeName.builtIn(
        "interval", digits == null ? List.of(mask) : List.of(mask, Names.integer(digits)));
  }

  private static TypeName fixedLength(
      String name, SqlParser.@Nullable ModifiersContext length, List<Integer> implied) {
    return TypeName.builtIn(name, length == null ? implied : modifiers(length));
  }

  private static String plainName(String keyword) {
    return switch (keyword) {
      case "smallint" -> "int2";
      case "bigint" -> "int8";
      case "real" -> "float4";
      case "double" -> "float8";
      case "boolean" -> "bool";
      default -> "int4";
    };
  }

  private static List<Integer> modifiers(SqlParser.@Nullable ModifiersContext context) {
    if (context == null) {
      return List.of();
    }
    return context.modifier().stream()
        .map(each -> (each.minus == null ? 1 : -1) * Names.integer(each.IntegerLiteral()))
        .toList();
  }
}
