package px.server.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static px.plan.ProcessReport.Counter.CACHE_BLOCKS;
import static px.plan.ProcessReport.Counter.PRIMARY_BLOCKS;
import static px.plan.ProcessReport.Counter.REPLICA_BLOCKS;
import static px.plan.ProcessReport.Counter.SKIPPED_BLOCKS;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import px.catalog.SqlError;
import px.catalog.Unsupported;
import px.optimizer.sql.PlanSql;
import px.plan.Plan;
import px.plan.QueryPlan;
import px.server.storage.LoneNode.Result;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init") // JUnit sets the node up.
class ScanTest {
  private static final String SCHEMA =
      """
      CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
      CREATE DOMAIN feeling AS mood;
      CREATE TYPE pair AS (a int, b text);
      CREATE FUNCTION leak(pair) RETURNS text LANGUAGE sql RETURN 'not the value';
      CREATE CAST (pair AS text) WITH FUNCTION leak(pair);
      CREATE TABLE kinds AS SELECT
        g AS id, nullif(g % 7, 3)::int2 AS small, hashint8(g)::int8 * hashint4(g) * 2 AS big,
        (g % 50)::numeric(15, 2) AS whole, round(g / 7.0, g % 4) AS ragged,
        CASE g % 1500 WHEN 0 THEN 'NaN' WHEN 1 THEN 1e30 ELSE g % 90 END::numeric AS wide,
        CASE WHEN g % 97 > 0 THEN g / 3.0 ELSE 'NaN' END::float4 AS single, (g % 5 - 2) * 0.1::float8 AS dbl,
        CASE g WHEN 77 THEN 'infinity' ELSE date '2020-01-01' + g % 400 END AS day,
        timestamptz '2020-01-01 0:00+0' + g * interval '1 min' AS at, g % 40 * interval '1 day 1 s' AS span,
        nullif(g % 3, 2) = 1 AS flag, (ARRAY['AIR', 'RAIL', 'é''\\', NULL])[g % 4 + 1]::char(6) AS mode,
        ('v' || g % 9)::varchar(5) AS code, CASE WHEN g % 11 > 0 THEN md5(g::text) END AS note,
        (enum_range(NULL::mood))[g % 3 + 1]::feeling AS mood, md5(g::text)::uuid AS token,
        NULL::text AS no_text, NULL::int AS no_int, ('10.0.0.' || g % 200)::inet AS address,
        CASE WHEN g % 3 > 0 THEN ROW(nullif(g % 2, 0), NULL)::pair END AS pair,
        jsonb_build_object('k', g % 5) AS doc, ARRAY[date '2020-02-01' + g % 3] AS days
      FROM generate_series(1, 5000) g;
      CREATE TABLE parted (id int, region text, n int) PARTITION BY LIST (region);
      CREATE TABLE parted_a PARTITION OF parted FOR VALUES IN ('a');
      CREATE TABLE parted_b (n int, gone int, region text, id int);
      ALTER TABLE parted_b DROP COLUMN gone;
      ALTER TABLE parted ATTACH PARTITION parted_b FOR VALUES IN ('b');
      CREATE TABLE parted_empty PARTITION OF parted DEFAULT;
      INSERT INTO parted SELECT g, (ARRAY['a', 'b'])[g % 2 + 1], -g FROM generate_series(1, 3000) g;
      """;

  private static final List<String> FILTERS =
      List.of(
          "id BETWEEN 100 AND 4000 AND small = 2",
          "id > 4990 OR id < 3",
          "3 > small AND small >= -70000",
          "big > 0 AND id < 900",
          "big >= -9223372036854775808 AND big <= 9223372036854775807 AND id < 50",
          "big > 9223372036854775807",
          "whole < 24 AND whole > 22.999",
          "whole = 7.001",
          "whole > 7.2 AND whole < 7.9",
          "whole < 1e40 AND ragged <= 10.29",
          "wide > 88",
          "wide IN (5, 'NaN')",
          "whole < 'NaN' AND id < 30",
          "single > 1660",
          "dbl = 0 AND id < 200",
          "day <= timestamp '2020-01-03 12:00' OR id = 77",
          "day > timestamp '2021-02-01 00:00:00.000001'",
          "day = timestamp '2020-01-03'",
          "day >= 'infinity'",
          "at < '2020-01-01 01:00:30+0'",
          "span = '2 days 2 s'",
          "flag AND id < 99",
          "NOT flag AND id < 99",
          "flag IS NULL AND id < 99",
          "small IN (1, 5, NULL) AND mode = 'AIR'",
          "small NOT IN (1, 5) AND id < 99",
          "small IS DISTINCT FROM 1 AND id < 99",
          "mode IN ('RAIL ', 'é''\\') AND code <> 'v3' AND id < 99",
          "code IN ('v1', 'v2') AND id < 99",
          "code = 'none'",
          "note = md5('5')",
          "note IS NULL",
          "note LIKE '%abc%'",
          "mood::mood > 'sad' AND id < 99",
          "no_text = 'x' OR no_int = 0",
          "no_text IS NULL AND no_int IS NULL AND id < 9",
          "no_int = 0",
          "small < id AND id < 20",
          "small <> 0 AND 100 / small > 40 AND id < 99");

  private LoneNode node;

  @BeforeAll
  void start() throws SQLException {
    node = new LoneNode(TestCluster.servers().newDatabase("scans", SCHEMA), 64 << 20);
  }

  @AfterAll
  void stop() throws SQLException {
    node.close();
  }

  @BeforeEach
  void createTable() throws SQLException {
    node.useCache = true;
    node.blocksPerGranule = 32;
    node.execute(
        """
        DROP TABLE IF EXISTS t;
        CREATE TABLE t (id int, n int, tag text, note text) WITH (fillfactor = 70, autovacuum_enabled = off);
        INSERT INTO t SELECT g, g % 10, 'tag' || g % 4, md5(g::text) FROM generate_series(1, 10000) g
        """);
  }

  private long blocks() throws SQLException {
    return Long.parseLong(Sql.value(node.primary, "SELECT pg_relation_size('t') / 8192"));
  }

  @Test
  void everyKindAndFilterGivesThePrimarysRows() throws SQLException {
    for (boolean useCache : List.of(true, false)) {
      node.useCache = useCache;
      node.check("SELECT * FROM kinds");
      for (String filter : FILTERS) {
        node.check("SELECT id, ragged, mode FROM kinds WHERE " + filter);
      }
    }
  }

  @Test
  void partitionsAreReadByColumnName() throws SQLException {
    node.check("SELECT id, region, n FROM parted WHERE n < -5");
    node.check("SELECT count(*) FROM parted");
  }

  @Test
  void aWarmScanReadsNothingAndSkipsByBounds() throws SQLException {
    assertThat(node.check("SELECT id, tag FROM t").blocks(REPLICA_BLOCKS)).isEqualTo(blocks());
    Result warm = node.check("SELECT tag FROM t WHERE id < 10");
    assertThat(warm.blocksRead()).isZero();
    assertThat(warm.blocks(CACHE_BLOCKS)).isEqualTo(blocks());
    assertThat(warm.blocks(SKIPPED_BLOCKS)).isEqualTo(blocks() - node.blocksPerGranule);
    assertThat(node.check("SELECT count(*) FROM t").blocksRead()).isZero();
  }

  @Test
  void onlyChangedBlocksAreReadAgain() throws SQLException {
    node.check("SELECT * FROM t");
    node.execute("UPDATE t SET n = -1 WHERE id IN (1, 5000); DELETE FROM t WHERE id = 9000");
    Result patched = node.check("SELECT id, n FROM t");
    assertThat(patched.blocks(REPLICA_BLOCKS)).isEqualTo(3);
    assertThat(patched.blocks(CACHE_BLOCKS)).isEqualTo(blocks() - 3);
    assertThat(node.check("SELECT * FROM t").blocksRead()).isZero();
  }

  @Test
  void countingRowsReadsOnlyChangedBlocksToo() throws SQLException {
    node.check("SELECT id FROM t");
    node.execute("DELETE FROM t WHERE id = 9000");
    assertThat(node.check("SELECT count(*) FROM t").blocksRead()).isEqualTo(1);
  }

  @Test
  void aTableThatIsBeingWrittenIsPatchedBetweenQueries() throws SQLException {
    node.check("SELECT * FROM t");
    node.execute("UPDATE t SET n = -1 WHERE id = 1");
    node.check("SELECT n FROM t");
    long before = bytesOfT();
    node.execute("UPDATE t SET n = -1 WHERE id IN (5000, 9000)");
    Await.until("a patch", () -> bytesOfT() > before);
    assertThat(node.check("SELECT * FROM t").blocksRead()).isZero();
  }

  @Test
  void textThatIsScannedOftenIsKeptDecoded() throws SQLException {
    node.blocksPerGranule = 512;
    node.execute("UPDATE t SET note = id || repeat(' the quick brown fox', 3)");
    String sql = "SELECT count(*) FROM t WHERE note LIKE '%7 the%'";
    node.check(sql);
    long compressed = bytesOfT();
    node.check(sql);
    node.check(sql);
    Await.until("the text to expand", () -> bytesOfT() > 2 * compressed);
    assertThat(node.check(sql).blocksRead()).isZero();
  }

  @Test
  void columnsLoadedAtDifferentTimesLineUp() throws SQLException {
    node.check("SELECT id FROM t");
    node.execute("DELETE FROM t WHERE id % 700 = 0; UPDATE t SET tag = NULL WHERE id % 900 = 0");
    node.check("SELECT tag FROM t");
    node.execute("VACUUM t");
    node.execute("INSERT INTO t VALUES (-1, 0, 'new', 'new')");
    node.check("SELECT id, tag, note FROM t");
    assertThat(node.check("SELECT id, tag, note FROM t").blocksRead()).isZero();
  }

  @Test
  void randomWritesNeverShowThroughAndTheCacheCompacts() throws SQLException {
    node.check("SELECT * FROM t");
    long before = bytesOfT();
    var random = new Random(7);
    List<String> queries =
        List.of(
            "SELECT sum(n), count(*) FROM t",
            "SELECT id, note FROM t WHERE n = 3 AND tag = 'tag1'");
    for (int round = 0; round < 40; round++) {
      int step = 300 + random.nextInt(3000);
      String rows = " WHERE id %% %d = %d".formatted(step, random.nextInt(step));
      node.execute((round % 5 == 0 ? "DELETE FROM t" : "UPDATE t SET n = n + 1") + rows);
      node.check(queries.get(round % 2));
    }
    node.execute("UPDATE t SET n = n + 1 WHERE id % 20 = 0");
    node.check("SELECT * FROM t");
    Await.until("compaction", () -> bytesOfT() < before * 1.2);
    assertThat(node.check("SELECT * FROM t").blocksRead()).isZero();
  }

  private long bytesOfT() {
    int oid = node.catalog().findRelation(List.of("public"), "t").orElseThrow().oid();
    return node.summary().columns().stream()
        .filter(column -> column.relation() == oid)
        .mapToLong(column -> column.bytes())
        .sum();
  }

  @Test
  void anEarlierQueryKeepsItsSnapshotWhenALaterOneRefillsTheCache() throws SQLException {
    String sql = "SELECT id, n FROM t";
    List<String> old = node.expected(sql);
    try (LoneNode.Started earlier = node.start(sql, Function.identity())) {
      node.execute("UPDATE t SET n = -1 WHERE id IN (1, 5000); INSERT INTO t VALUES (0, 0)");
      node.check(sql);
      Result result = earlier.finish();
      assertThat(result.rows()).isEqualTo(old);
      assertThat(result.blocks(PRIMARY_BLOCKS)).isEqualTo(3);
    }
    assertThat(node.check(sql).blocksRead()).isZero();
  }

  @Test
  void concurrentQueriesLoadEachBlockOnce() throws SQLException {
    List<LoneNode.Started> queries =
        Stream.generate(
                () -> node.start("SELECT max(note COLLATE \"C\") FROM t", Function.identity()))
            .limit(2)
            .toList();
    List<CompletableFuture<Result>> results =
        queries.stream()
            .map(query -> CompletableFuture.supplyAsync(query::finish, Thread::startVirtualThread))
            .toList();
    long read = results.stream().mapToLong(result -> result.join().blocksRead()).sum();
    queries.forEach(LoneNode.Started::close);
    assertThat(read).isEqualTo(blocks());
  }

  @Test
  void ddlNeverLeavesOldValuesInTheCache() throws SQLException {
    for (String ddl :
        List.of(
            "ALTER TABLE t DROP COLUMN n, ADD COLUMN n int DEFAULT 42",
            "ALTER TABLE t RENAME tag TO x; ALTER TABLE t RENAME note TO tag; ALTER TABLE t RENAME"
                + " x TO note",
            "DELETE FROM t WHERE id % 2 = 0",
            "VACUUM FULL t",
            "ALTER TABLE t ALTER n TYPE numeric(9, 1)",
            "DELETE FROM t WHERE id > 500",
            "VACUUM t",
            "INSERT INTO t (id) SELECT generate_series(1, 2000)",
            "TRUNCATE t",
            "INSERT INTO t (id) VALUES (1)")) {
      node.check("SELECT id, n, tag FROM t");
      node.execute(ddl);
    }
    node.check("SELECT id, n, tag FROM t");
  }

  @Test
  void aSchemaRenameCannotSwapTheTableUnderAQuery() throws SQLException {
    node.execute(
        "CREATE SCHEMA a CREATE TABLE s (v int); CREATE SCHEMA b CREATE TABLE s (v int);"
            + "INSERT INTO a.s VALUES (1); INSERT INTO b.s VALUES (2)");
    node.useCache = false;
    try (LoneNode.Started query = node.start("SELECT v FROM a.s", Function.identity())) {
      query.prepare();
      node.execute("ALTER SCHEMA a RENAME TO c; ALTER SCHEMA b RENAME TO a");
      TestCluster.servers().awaitReplay();
      assertThatThrownBy(query::finish).isInstanceOf(Unsupported.class);
    }
    assertThat(node.check("SELECT v FROM a.s").rows()).containsExactly("2");
  }

  @Test
  void aReadThatTheReplicaEndsIsMadeAgain() throws SQLException {
    node.useCache = false;
    String sql = "SELECT id FROM t";
    try (LoneNode.Started query = node.start(sql, Function.identity());
        Connection replica = TestCluster.servers().connectNode(2, "postgres")) {
      query.prepare();
      assertThat(
              Sql.rows(
                  replica,
                  "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE usename = 'px_worker' AND state <> 'idle' AND datname = '%s'"
                      .formatted(node.primary.getCatalog())))
          .contains("t");
      assertThat(query.finish().rows()).isEqualTo(node.expected(sql));
    }
  }

  @Test
  void aLimitOnAColdTableReadsAFewBlocksAndThenCachesOnlyTheStart() {
    Result result = node.run("SELECT * FROM t LIMIT 10", Function.identity());
    assertThat(result.rows()).hasSize(10);
    assertThat(result.blocksRead()).isEqualTo(2);

    Await.until(
        "a run from the cache",
        () -> node.run("SELECT * FROM t LIMIT 10", Function.identity()).blocksRead() == 0);
    int oid = node.catalog().findRelation(List.of("public"), "t").orElseThrow().oid();
    assertThat(node.summary().columns())
        .filteredOn(column -> column.relation() == oid)
        .allMatch(column -> column.blocks() == node.blocksPerGranule);
  }

  @Test
  void aLimitThatTheFirstBlocksDoNotFillGetsEachRowOnce() throws SQLException {
    node.check("SELECT id FROM t WHERE n = 1 LIMIT 5000");
  }

  /** Makes the scan compute these columns' values instead of reading them. */
  private static Function<Plan, Plan> computing(Map<String, String> expressions) {
    return LoneNode.eachScan(s ->
        new Plan.Scan(
            s.table(),
            s.name(),
            s.alias(),
            s.leaves(),
            s.fields().stream()
                .map(field ->
                    expressions.containsKey(field.source())
                        ? new Plan.Field(field.column(), expressions.get(field.source()), true)
                        : field)
                .toList(),
            s.filter(),
            s.outputs(),
            false));
  }

  @Test
  void computedFieldsAreCachedUnderTheirSettings() throws SQLException {
    String sql = "SELECT note FROM t WHERE id = 1";
    var rewrite =
        computing(
            Map.of("note", "(timestamptz '2020-02-01 0:00+0' + \"id\" * interval '1 h')::text"));
    Map<String, String> original = Map.copyOf(node.settings);
    try {
      assertThat(node.run(sql, rewrite).rows()).containsExactly("2020-02-01 01:00:00+00");
      assertThat(node.run(sql, rewrite).blocksRead()).isZero();
      node.settings.putAll(Map.of("TimeZone", "Asia/Tokyo", "DateStyle", "German, DMY"));
      assertThat(node.run(sql, rewrite).rows()).containsExactly("01.02.2020 10:00:00 JST");
      assertThat(node.run("SELECT days FROM kinds WHERE id = 3", Function.identity()).rows())
          .containsExactly("{01.02.2020}");
    } finally {
      node.settings.putAll(original);
    }
    assertThat(node.run(sql, rewrite).blocksRead()).isZero();
  }

  @Test
  void aComputedFieldThatFailsIsEvaluatedOnlyForTheRowsThatReachIt() throws SQLException {
    var rewrite = computing(Map.of("note", "(100 / \"n\")::text"));
    Result result =
        node.run("SELECT id, note FROM t WHERE n + 0 <> 0 AND note <> '50' AND id < 3000", rewrite);
    assertThat(result.rows())
        .isEqualTo(node.expected("SELECT id, 100 / n FROM t WHERE n NOT IN (0, 2) AND id < 3000"));
    assertThatThrownBy(() -> node.run("SELECT note FROM t", rewrite))
        .isInstanceOfSatisfying(SqlError.class, e -> assertThat(e.sqlState()).isEqualTo("22012"));
  }

  @Test
  void aColumnTooLargeToCacheIsReadInPieces() throws SQLException {
    node.execute(
        "CREATE TABLE toasted AS SELECT g AS id, repeat(g::text || 'x', 40000) AS body"
            + " FROM generate_series(100, 399) g");
    node.blocksPerGranule = 512;
    node.check("SELECT sum(id), sum(length(body)) FROM toasted");
    assertThat(node.summary().columns()).noneMatch(column -> column.source().equals("body"));
  }

  private Function<Plan, Plan> onReplica(boolean warms) {
    return LoneNode.eachScan(scan -> {
      Plan.ReplicaSql q = PlanSql.driven(scan, node.catalog(), scan, scan.leaves().getFirst());
      return new Plan.ReplicaSql(
          q.fragments(),
          q.driver(),
          q.driverAlias(),
          q.wholeTables(),
          q.outputs(),
          warms ? List.of(scan) : List.of(),
          q.parallel());
    });
  }

  @Test
  void replicaSqlLeavesChangedBlocksToThePrimary() throws SQLException {
    node.check("SELECT * FROM kinds WHERE id % 50 = 0", onReplica(false));
    String sql = "SELECT id, n FROM t WHERE n < 5";
    List<String> old = node.expected(sql);
    try (LoneNode.Started query = node.start(sql, onReplica(false))) {
      node.execute("UPDATE t SET n = -1 WHERE id IN (1, 5000)");
      TestCluster.servers().awaitReplay();
      Result result = query.finish();
      assertThat(result.rows()).isEqualTo(old);
      assertThat(result.blocks(PRIMARY_BLOCKS)).isEqualTo(2);
      assertThat(result.blocks(REPLICA_BLOCKS)).isEqualTo(blocks() - 2);
    }
  }

  @Test
  void replicaSqlOverAWholeTableThatChangedRunsOnThePrimary() throws SQLException {
    String sql = "SELECT sum(n) FROM t";
    Function<Plan, Plan> whole =
        plan -> PlanSql.whole(new QueryPlan(plan, List.of()), _ -> true, node.catalog());
    assertThat(node.check(sql, whole).blocks(PRIMARY_BLOCKS)).isZero();
    List<String> old = node.expected(sql);
    try (LoneNode.Started query = node.start(sql, whole)) {
      node.execute("UPDATE t SET n = -1 WHERE id = 1");
      TestCluster.servers().awaitReplay();
      Result result = query.finish();
      assertThat(result.rows()).isEqualTo(old);
      assertThat(result.blocks(REPLICA_BLOCKS)).isZero();
    }
  }

  @Test
  void replicaSqlFillsTheCacheInTheBackground() throws SQLException {
    String sql = "SELECT id, tag FROM t WHERE n = 1";
    node.check(sql, onReplica(true));
    long blocks = blocks();
    int oid = node.catalog().findRelation(List.of("public"), "t").orElseThrow().oid();
    Await.until(
        "three full columns",
        () ->
            node.summary().columns().stream()
                    .filter(c -> c.relation() == oid && c.blocks() == blocks)
                    .count()
                == 3);
    assertThat(node.check(sql).blocksRead()).isZero();
  }

  @Test
  void fillingTakesAllThatAQueryLacksOrNothingAndEvictsOnlyWhatIsUsedLess() throws SQLException {
    node.execute(
        "CREATE TABLE wide AS SELECT md5(g::text)::uuid AS a, md5((-g)::text)::uuid AS b, g % 7 AS"
            + " mark1, g % 7 AS mark2, g % 7 AS mark3 FROM generate_series(1, 30000) g");
    try (var small = new LoneNode("scans", 1 << 20)) {
      // Each of the two columns takes over half of the cache.
      small.check("SELECT count(a), count(b) FROM wide", onReplica(true));
      assertThat(fullColumnsAfterFilling(small, "mark1")).containsExactly("mark1");

      small.check("SELECT count(a) FROM wide", onReplica(true));
      small.check("SELECT count(b) FROM wide", onReplica(true));
      assertThat(fullColumnsAfterFilling(small, "mark2")).contains("a").doesNotContain("b");

      for (int i = 0; i < 6; i++) {
        small.check("SELECT count(b) FROM wide", onReplica(true));
      }
      assertThat(fullColumnsAfterFilling(small, "mark3")).contains("b").doesNotContain("a");
      assertThat(small.check("SELECT count(b) FROM wide").blocksRead()).isZero();
    }
  }

  /** Requests are served in order, so once the mark is cached the earlier ones have been. */
  private List<String> fullColumnsAfterFilling(LoneNode small, String mark) throws SQLException {
    long blocks =
        Long.parseLong(Sql.value(small.primary, "SELECT pg_relation_size('wide') / 8192"));
    Supplier<List<String>> full =
        () ->
            small.summary().columns().stream()
                .filter(column -> column.blocks() == blocks)
                .map(column -> column.source())
                .toList();
    small.check("SELECT sum(%s) FROM wide".formatted(mark), onReplica(true));
    Await.until(mark, () -> full.get().contains(mark));
    return full.get();
  }

  @Test
  void dataFourTimesTheCacheNeitherOverflowsNorFlushesIt() throws SQLException {
    node.execute(
        "CREATE TABLE large AS SELECT g AS id, hashint8(g) * 1000003::int8 + g AS a,"
            + " md5(g::text)::uuid AS b FROM generate_series(1, 140000) g");
    long capacity = 1 << 20;
    try (var small = new LoneNode("scans", capacity)) {
      // Uses are counted roughly: losing a neighbour can count as one.
      for (int i = 0; i < 10; i++) {
        small.check("SELECT sum(id), max(n) FROM t");
      }
      for (int i = 0; i < 2; i++) {
        Result large = small.check("SELECT sum(id), sum(a), count(b) FROM large");
        assertThat(large.blocksRead()).isPositive();
        assertThat(small.summary().usedBytes()).isBetween(capacity / 2, capacity);
      }
      assertThat(small.check("SELECT sum(id), max(n) FROM t").blocksRead()).isZero();
    }
  }
}
