package px.optimizer.bind;

import java.util.List;
import px.plan.Expr;

/** The OIDs that PostgreSQL's source fixes for the types that its grammar and rules name. */
final class Oids {
  static final int BOOL = 16;
  static final int NAME = 19;
  static final int INT8 = 20;
  static final int INT2VECTOR = 22;
  static final int TEXT = 25;
  static final int OIDVECTOR = 30;
  static final int UNKNOWN = 705;
  static final int BPCHAR = 1042;
  static final int VARCHAR = 1043;
  static final int DATE = 1082;
  static final int TIME = 1083;
  static final int TIMESTAMP = 1114;
  static final int TIMESTAMPTZ = 1184;
  static final int INTERVAL = 1186;
  static final int TIMETZ = 1266;
  static final int BIT = 1560;
  static final int VARBIT = 1562;
  static final int NUMERIC = 1700;
  static final int RECORD = 2249;
  static final int ANY = 2276;
  static final int ANYARRAY = 2277;
  static final int ANYELEMENT = 2283;
  static final int ANYNONARRAY = 2776;
  static final int ANYENUM = 3500;
  static final int REGCONFIG = 3734;
  static final int JSONB = 3802;
  static final int ANYRANGE = 3831;
  static final int ANYMULTIRANGE = 4537;
  static final int ANYCOMPATIBLE = 5077;
  static final int ANYCOMPATIBLEARRAY = 5078;
  static final int ANYCOMPATIBLENONARRAY = 5079;

  private Oids() {}

  static List<Integer> of(List<? extends Expr> values) {
    return values.stream().map(value -> value.type().oid()).toList();
  }
}
