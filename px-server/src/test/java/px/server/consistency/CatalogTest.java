package px.server.consistency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import px.catalog.Attribute;
import px.catalog.Catalog;
import px.catalog.CatalogClock;
import px.catalog.Catalogs;
import px.catalog.PartitionBound;
import px.catalog.PartitionBound.Unbounded;
import px.catalog.PartitionBound.Value;
import px.catalog.PgCollation;
import px.catalog.PgFunction;
import px.catalog.PgOperator;
import px.catalog.PgType;
import px.catalog.Relation;
import px.catalog.Statistics;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;
import px.server.config.ServiceRole;
import px.server.testing.TestCluster;

/**
 * What px reads from the catalog, as the unprivileged roles, in a database whose owner is not
 * trusted.
 */
class CatalogTest {
  private static final List<String> PATH = List.of("pg_catalog", "public");
  private static final String SCHEMA =
      """
      DROP ROLE IF EXISTS catalog_user; CREATE ROLE catalog_user;
      ALTER DATABASE catalog SET search_path = public, pg_catalog;
      ALTER DATABASE catalog SET DateStyle = German;
      CREATE FUNCTION hijack(oid, oid) RETURNS bool RETURN 1 / 0 > 0;
      CREATE OPERATOR = (leftarg = oid, rightarg = oid, function = hijack);
      CREATE FUNCTION theirs(int) RETURNS int IMMUTABLE RETURN $1;
      CREATE FUNCTION ours(a int, b text = 'x', OUT c int) IMMUTABLE RETURN a;
      CREATE FUNCTION wraps(int) RETURNS int IMMUTABLE RETURN theirs($1);
      ALTER FUNCTION theirs OWNER TO catalog_user;
      CREATE TYPE size AS ENUM ('small', 'large'); ALTER TYPE size ADD VALUE 'medium' BEFORE 'large';
      CREATE DOMAIN checked AS int CHECK (theirs(VALUE) > 0);
      CREATE DOMAIN label AS varchar(5); CREATE DOMAIN short_label AS label NOT NULL;
      CREATE TYPE pair AS (a checked[]);
      CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);

      CREATE TABLE keys (a int PRIMARY KEY, gone int, b int UNIQUE DEFERRABLE, c text COLLATE blind, d date, UNIQUE (d, a));
      ALTER TABLE keys DROP gone;
      CREATE UNIQUE INDEX ON keys (c COLLATE "C"); CREATE UNIQUE INDEX ON keys (b) WHERE a > 0; CREATE INDEX ON keys (ours(a));
      INSERT INTO keys SELECT i, i, i, date '2020-01-31' + i % 2 FROM generate_series(1, 100) i; ANALYZE keys;
      CREATE VIEW "a ""view" WITH (security_invoker = on) AS SELECT a FROM keys;

      CREATE TABLE ranged (d date, s text) PARTITION BY RANGE (d, s);
      CREATE POLICY px_workers ON ranged AS RESTRICTIVE USING (-1 = -1);
      CREATE TABLE early PARTITION OF ranged FOR VALUES FROM (MINVALUE, MINVALUE) TO ('2020-01-31', 'it''s ) TO (');
      CREATE TABLE rest PARTITION OF ranged DEFAULT PARTITION BY LIST (s);
      CREATE TABLE listed PARTITION OF rest FOR VALUES IN ('NULL', NULL, '');

      CREATE TABLE by_index (a int); CREATE INDEX ON by_index (a) WHERE a > theirs(1);
      CREATE TABLE by_wrapper (a int); CREATE INDEX ON by_wrapper (wraps(a));
      CREATE TABLE by_check (a int CHECK (a > theirs(1)));
      CREATE TABLE by_statistics (a int); CREATE STATISTICS s ON (a + theirs(1)) FROM by_statistics;
      CREATE TABLE by_domain (a pair);
      CREATE TABLE by_key (a int) PARTITION BY RANGE ((a + theirs(1))); CREATE TABLE by_parent PARTITION OF by_key DEFAULT;
      CREATE TABLE by_default (a int DEFAULT theirs(1));
      CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
      CREATE FOREIGN TABLE far (a int) SERVER nowhere;
      CREATE UNLOGGED TABLE unlogged (); CREATE TABLE secured (); ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
      CREATE MATERIALIZED VIEW unfilled AS SELECT 1 WITH NO DATA;
      """;

  private static ConnectionPools coordinator;
  private static ConnectionPools worker;
  private static Catalog catalog;

  @BeforeAll
  static void load() {
    TestCluster cluster = TestCluster.servers();
    cluster.newDatabase("catalog", SCHEMA);
    coordinator = new ConnectionPools(cluster.local().url(1, ServiceRole.COORDINATOR), 1);
    worker = new ConnectionPools(cluster.local().url(1, ServiceRole.WORKER), 1);
    catalog = new Catalogs(coordinator, worker, CatalogClock.STOPPED).catalog("catalog");
  }

  @AfterAll
  static void disconnect() {
    coordinator.close();
    worker.close();
  }

  @Test
  void typesKnowTheirBasesLabelsAndOrder() {
    PgType domain = type("short_label");
    assertThat(domain.constrained()).isTrue();
    assertThat(catalog.baseType(domain.oid())).isEqualTo(type("varchar"));
    assertThat(catalog.operator(domain.lessOperator()).strategy(domain.btreeFamily()))
        .contains(PgOperator.Strategy.LESS);
    assertThat(type("size").enumLabels()).containsExactly("small", "medium", "large");
    assertThat(type("json").lessOperator()).isZero();
    assertThat(type("name").isArray()).isFalse();
  }

  @Test
  void functionsAndCollations() {
    PgFunction ours = catalog.functions(PATH, "ours").getFirst();
    assertThat(ours.argumentNames()).containsExactly("a", "b");
    assertThat(ours.defaults()).containsExactly("'x'::text");
    assertThat(ours.builtIn()).isFalse();
    assertThat(catalog.functions(List.of("pg_catalog"), "ours")).isEmpty();
    assertThat(catalog.collation(PgCollation.DEFAULT).bytewise()).isFalse();
    assertThat(catalog.collation(PgCollation.C).bytewise()).isTrue();
    assertThat(catalog.findCollation(PATH, "blind").orElseThrow().deterministic()).isFalse();
  }

  @Test
  void onlyKeysThatAlwaysHoldAreUnique() {
    Relation keys = relation("keys");
    assertThat(keys.columns()).extracting(Attribute::number).containsExactly(1, 3, 4, 5);
    assertThat(keys.primaryKey()).containsExactly(1);
    assertThat(keys.uniqueKeys()).containsExactly(List.of(1), List.of(5, 1));
  }

  @Test
  void statisticsAndViewsIgnoreTheDatabasesSettings() {
    Statistics statistics = catalog.statistics(relation("keys").oid());
    assertThat(statistics.rows()).isEqualTo(100);
    assertThat(statistics.column("d").orElseThrow().commonValues())
        .containsExactly("2020-01-31", "2020-02-01");
    Relation.View view = relation("a \"view").view();
    assertThat(view.definition()).endsWith("FROM public.keys");
    assertThat(view.securityInvoker()).isTrue();
  }

  @Test
  void partitions() {
    assertThat(catalog.family(relation("ranged").oid()))
        .filteredOn(Relation::hasStorage)
        .extracting(Relation::name)
        .containsExactly("early", "listed");
    assertThat(relation("early").partitionBound())
        .isEqualTo(
            new PartitionBound.Range(
                List.of(Unbounded.MINVALUE, Unbounded.MINVALUE),
                List.of(new Value("2020-01-31"), new Value("it's ) TO ("))));
    assertThat(relation("listed").partitionBound())
        .isEqualTo(new PartitionBound.In(List.of("NULL", ""), true));
    assertThat(catalog.pxWorkers(relation("listed").oid())).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({
    "by_index, public.theirs",
    "by_wrapper, public.theirs",
    "by_check, public.theirs",
    "by_statistics, public.theirs",
    "by_domain, public.theirs",
    "by_key, public.theirs",
    "by_parent, public.theirs",
    "unlogged, is unlogged",
    "far, foreign",
    "secured, row security",
    "unfilled, not been populated",
    "pg_class, system catalog"
  })
  void tablesThatPxMustNotRead(String table, String reason) {
    assertThatThrownBy(relation(table)::requireReadable)
        .isInstanceOf(Unsupported.class)
        .hasMessageContaining(reason);
  }

  @Test
  void codeThatNoScanRunsOrThatASuperuserOwnsIsNoObstacle() {
    assertThat(relation("by_default").untrustedFunction()).isNull();
    assertThat(relation("keys").untrustedFunction()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"it's", "a\\'; SELECT 1; --", "\"?\" $$ %s"})
  void quotedTextStaysText(String text) throws SQLException {
    try (Connection connection = worker.connect("catalog")) {
      String sql = "SELECT %s AS %s".formatted(Sql.literal(text), Sql.identifier(text));
      assertThat(
              Rows.<List<String>>one(
                  connection,
                  sql,
                  row -> List.of(row.getString(1), row.getMetaData().getColumnLabel(1))))
          .containsOnly(text);
    }
  }

  private static PgType type(String name) {
    return catalog.findType(PATH, name).orElseThrow();
  }

  private static Relation relation(String name) {
    return catalog.findRelation(PATH, name).orElseThrow();
  }
}
