package px.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import px.parser.lex.Lexer;
import px.parser.tree.Query;
import px.parser.tree.Statement;
import px.parser.tree.Statement.Option;

class ParserTest {
  /** Each line holds two spellings of one select list. */
  private static final String SAME_EXPRESSIONS =
      """
      a or b and not c = d        == a or (b and (not (c = d)))
      a + b * c ^ -d              == a + (b * (c ^ (-d)))
      -a ^ 2, -2 ^ 2, -1::text    == (-a) ^ 2, (-2) ^ 2, -(1::text)
      a - b - c, a ^ b ^ c        == (a - b) - c, (a ^ b) ^ c
      a || b + c, @ a || b, @ a + b == a || (b + c), (@ a) || b, @ (a + b)
      a = b is null, a is null = b == (a = b) is null, (a is null) = b
      a < b like c, a = not b     == a < (b like c), a = (not b)
      a between b + 1 and c and d == (a between (b + 1) and c) and d
      a between b and c = d       == (a between b and c) = d
      not a in (1), a + 1 in (2)  == not (a in (1)), (a + 1) in (2)
      a + b = any (c) is true     == ((a + b) = some (c)) is true
      a not like b || c escape d  == a !~~ pg_catalog.like_escape(b || c, d)
      a similar to b              == a ~ pg_catalog.similar_to_escape(b)
      a ilike all (b)             == a ~~* all (b)
      a + b at time zone c        == a + pg_catalog.timezone(c, b)
      a || b collate "C"          == a || (b collate "C")
      a is distinct from b = c    == a is distinct from (b = c)
      a isnull, a notnull         == a is null, a is not null
      a not in (select 1)         == not a = any (select 1)
      a in ((select 1))           == a in (select 1)
      a in ((select 1), 2)        == a in (((select 1)), (2))
      f((select 1)), ((select 1) + 1) == f(((select 1))), (select 1) + 1
      ((select 1) union select 2) == (select 1 union (select 2))
      extract(YEAR from a)        == pg_catalog.extract('year', a)
      position(a in b)            == pg_catalog.position(b, a)
      substring(a for 2 from 1)   == pg_catalog.substring(a, 1, 2)
      substring(a similar b escape c) == pg_catalog.substring(a, b, c)
      trim(leading a from b), trim(a) == pg_catalog.ltrim(b, a), pg_catalog.btrim(a)
      overlay(a placing b from 1) == pg_catalog.overlay(a, b, 1)
      (a, b) overlaps (c, d)      == pg_catalog.overlaps(a, b, c, d)
      date '1', char 'a', a::char == '1'::date, 'a'::pg_catalog.bpchar, a::pg_catalog.bpchar(1)
      a::double precision, a::float(24) == a::pg_catalog.float8, cast(a as real)
      timestamp(3) with time zone 'a' == 'a'::pg_catalog.timestamptz(3)
      a::national char varying(2) array, a::dec(3, -1) == a::varchar(2)[][], a::numeric(3, -1)
      interval '1' day to second(2) == '1'::pg_catalog.interval(7176, 2)
      year, time, t.select, a value, a at == "year", "time", t."select", a as value, a as at
      array[[1], [2]], - - 1      == array[array[1], array[2]], 1
      f() over (rows 1 preceding) == f() over (rows between 1 preceding and current row)
      """;

  private static final String SAME_QUERIES =
      """
      table t                                    == select all * from t *
      select 1 union select 2 intersect select 3 == select 1 union (select 2 intersect select 3)
      select 1 except select 2 union select 3    == (select 1 except select 2) union select 3
      select 1 union select 2 order by 1         == (select 1 union select 2) order by 1
      (select a order by 1) limit 1              == select a order by 1 asc fetch first row only
      select offset 2 rows fetch next 3 rows only == select limit 3 offset 2 for read only
      select from a join b on x left join c on y == select from (a join b on x) left outer join c on y
      select from a join b join c on x on y      == select from a inner join (b join c on x) on y
      select from ((select 1)) s, only (t)       == select from (select 1) as s, only t
      select from rows from (f(1)) g             == select from lateral f(1) as g
      select group by (a, (b, c)), rollup ((a))  == select group by all (a, b, c), rollup (a)
      """;

  private static final String RICH_QUERY =
      """
      with recursive a (x) as not materialized (values (1), (2)), b as (table a)
      select distinct on (a) t.*, (t).f, a[1][2:], $1, f(variadic a), g(x => 1), count(*) over w,
        array_agg(distinct a order by b using > nulls last) filter (where a operator(s.+) 1),
        mode() within group (order by a), case a when 1 then b'1' else null end, row(), array(select),
        sum(a) over (w partition by b order by c groups between unbounded preceding and 1 following
          exclude ties), current_time(2), a is not nfc normalized, grouping(a), exists (select)
      from t tablesample system (1), lateral (select) s (a), unnest(a) with ordinality u (a, n),
        ((select) x natural full join y) z join v using (a) as j cross join f() as (a int)
      where a between symmetric 1 and 2 group by distinct grouping sets ((), cube (a, (b, c)))
      having true window w as () order by 1 fetch first 2 rows with ties for no key update of t
      """;

  private static Query query(String sql) {
    return ((Statement.Select) Parser.parse(sql, true)).query();
  }

  private static void assertSame(String prefix, String cases) {
    for (String line : cases.lines().toList()) {
      String[] sides = line.split("==", -1);
      assertThat(query(prefix + sides[0])).as(line).isEqualTo(query(prefix + sides[1]));
    }
  }

  @Test
  void expressionsFollowPrecedenceAndSpecialSyntax() {
    assertSame("select ", SAME_EXPRESSIONS);
  }

  @Test
  void queriesNestAsInPostgres() {
    assertSame("", SAME_QUERIES);
  }

  @Test
  void readsEveryClause() {
    Query query = query(RICH_QUERY);
    assertThat(query.locking()).isTrue();
    assertThat(query.limit().withTies()).isTrue();
    assertThat(((Query.Select) query.body()).targets()).hasSize(17);
    assertThat(((Query.Select) query.body()).from()).hasSize(4);
  }

  @Test
  void explainKeepsItsOptionsAndItsQuerysText() {
    var explain =
        (Statement.Explain) Parser.parse("explain (analyse, format JSON) select 1 ; ", true);
    assertThat(explain.options())
        .containsExactly(
            new Option("analyze", List.of(), false), new Option("format", List.of("json"), false));
    assertThat(explain.statement().text()).isEqualTo("select 1");
    var old = (Statement.Explain) Parser.parse("explain verbose (select 1)", true);
    assertThat(old.options()).containsExactly(new Option("verbose", List.of(), false));
  }

  @Test
  void preparedStatements() {
    var prepare = (Statement.Prepare) Parser.parse("prepare P (int) as delete from t;", true);
    assertThat(prepare.name()).isEqualTo("p");
    assertThat(prepare.body()).isEqualTo("delete from t");
    var execute = (Statement.Execute) Parser.parse("execute p (1 + 1, 'a')", true);
    assertThat(execute.argumentTexts()).containsExactly("1 + 1", "'a'");
    assertThat(((Statement.Deallocate) Parser.parse("deallocate prepare all", true)).name())
        .isNull();
  }

  @Test
  void bothSyntaxesOfCopyGiveTheSameOptions() {
    String copy = "copy (select 1) to stdout ";
    var old = (Statement.Copy) Parser.parse(copy + "csv header null as 'x' force quote a", true);
    var current =
        (Statement.Copy)
            Parser.parse(copy + "with (format csv, header, null 'x', force_quote (a))", true);
    assertThat(old.options()).hasSize(4).isEqualTo(current.options());
  }

  @Test
  void namesWhatItCannotRead() {
    assertThatThrownBy(() -> query("select 1 into t"))
        .hasMessage("px does not support the syntax at or near \"into\"");
  }

  @Test
  void refusesDeepAndLongStatements() {
    int n = 20_000;
    for (String sql :
        List.of(
            "select " + "(".repeat(n) + "1" + ")".repeat(n),
            "(".repeat(n) + "select 1" + ")".repeat(n),
            "select array" + "[".repeat(n) + "]".repeat(n),
            "select " + "not ".repeat(n) + "a",
            "select 1" + " + 1".repeat(n),
            "select (a)" + ".b".repeat(n),
            "select 1" + " union select 1".repeat(n),
            "select from t" + " cross join t".repeat(n))) {
      assertThatThrownBy(() -> query(sql)).hasMessageContaining("levels deep");
    }
    assertThatThrownBy(() -> query("select " + " ".repeat(Parser.MAX_LENGTH)))
        .hasMessageContaining("longer than");
  }

  @Test
  void longListsAreNotDeep() {
    assertThat(query("select a" + " or a in (1, 2)".repeat(5_000)).body())
        .isInstanceOf(Query.Select.class);
  }

  @Test
  void mangledQueriesParseOrAreRefused() {
    List<String> words =
        Lexer.tokens(RICH_QUERY, true).stream()
            .map(token -> RICH_QUERY.substring(token.start(), token.end()))
            .toList();
    Random random = new Random(1);
    int parsed = 0;
    for (int round = 0; round < 1_000; round++) {
      List<String> mangled = new ArrayList<>(words);
      int at = random.nextInt(words.size());
      mangled.set(at, random.nextBoolean() ? "" : words.get(random.nextInt(words.size())));
      try {
        query(String.join(" ", mangled));
        parsed++;
      } catch (ParseException e) {
        assertThat(e.reason()).isNotBlank();
      }
    }
    assertThat(parsed).isBetween(1, 999);
  }
}
