package px.optimizer.analysis;

import java.util.regex.Pattern;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;

/**
 * Which expressions can raise an error. One that cannot may be evaluated for rows that the query
 * never asked it for; one that can must stay behind whatever guards it.
 */
public final class Failures {
  /** Built-in functions that give a value for any arguments, by their C symbols. */
  private static final Pattern TOTAL =
      Pattern.compile(
          """
          lower|upper|initcap|md5_text|md5_bytea|textcat|textlen|textoctetlen|bpcharlen|rtrim1|name_text
          |[blr]trim1?|replace_text|translate|text_(left|right|reverse|starts_with|concat|concat_ws)|textpos
          |(text|bytea)_substr_no_len|ascii|booltext|bool_int4|int4_bool|quote_(ident|literal|nullable)
          |int[248]_numeric|i2toi4|int28|int48|i[248]to[df]|ftod|float[48]_numeric
          |numeric_(add|sub|mul|abs|uminus|ceil|floor|sign)|float[48](abs|um)|d(round|trunc|ceil|floor)
          |jsonb_(object_field|array_element|extract_path)(_text)?|jsonb_(typeof|contains|contained)
          |jsonb_exists(_any|_all)?|array_(cardinality|length|ndims|lower|upper)
          """,
          Pattern.COMMENTS);

  /** Those that are total, or fail for every row alike, once all but one argument is constant. */
  private static final Pattern TOTAL_WITH_CONSTANTS =
      Pattern.compile(
          """
          (text|name)(ic)?(n?like|regex(eq|ne))|textregex(substr|replace)\\w*|regexp_(like|count|match)\\w*
          |text_substr|split_part|text_to_array|array_to_text|numeric_(round|trunc)|[lr]pad
          |array(overlap|contains|contained)|(timestamp|timestamptz|numeric|int[48])_to_char
          """,
          Pattern.COMMENTS);

  /** The same for functions whose varying argument follows a constant unit or zone. */
  private static final Pattern TOTAL_AFTER_CONSTANT =
      Pattern.compile(
          "timestamp(tz)?_(trunc|part|zone)(_zone)?|extract_(date|timestamp|timestamptz)");

  private Failures() {}

  public static boolean canFail(Expr expr) {
    return Exprs.any(expr, Failures::failsItself);
  }

  /** Whether it is OFFSET 0 or a MATERIALIZED CTE: nothing that can fail may move beneath it. */
  public static boolean isFence(Plan.Limit limit) {
    return limit.offset() == 0 && limit.count() == Plan.Limit.ALL;
  }

  private static boolean failsItself(Expr expr) {
    return switch (expr) {
      case Expr.Call call -> !isTotal(call);
      case Expr.Convert convert -> !convert.type().kind().isText();
      case Expr.Raise _, Expr.Sql _, Expr.Subquery _ -> true;
      case Column _,
          Expr.Const _,
          Expr.Compare _,
          Expr.InList _,
          Expr.And _,
          Expr.Or _,
          Expr.Not _,
          Expr.IsNull _,
          Expr.Case _,
          Expr.Coalesce _,
          Expr.Extreme _,
          Expr.Relabel _,
          Expr.Variance _ ->
          false;
    };
  }

  private static boolean isTotal(Expr.Call call) {
    String source = call.routine().source();
    return TOTAL.matcher(source).matches()
        || (variesOnlyAt(call, 0) && TOTAL_WITH_CONSTANTS.matcher(source).matches())
        || (variesOnlyAt(call, 1) && TOTAL_AFTER_CONSTANT.matcher(source).matches());
  }

  private static boolean variesOnlyAt(Expr.Call call, int position) {
    for (int i = 0; i < call.arguments().size(); i++) {
      if (i != position && !(call.arguments().get(i) instanceof Expr.Const)) {
        return false;
      }
    }
    return true;
  }
}
