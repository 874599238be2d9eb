package px.bench.tpch;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchEntity;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Supplier;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Creates and fills the TPC-H tables, with their keys and the indexes that help PostgreSQL. */
public final class TpchData {
  /** Below this, the generator repeats keys. */
  public static final double MIN_SCALE = 0.01;

  /** A table's name and its column definitions. */
  public record Table(String name, String columns) {
    public String createSql() {
      return "CREATE TABLE %s (%s)"
          .formatted(name, columns.replace(",\n", " NOT NULL,\n").strip() + " NOT NULL");
    }
  }

  /** Hears of the current step, and how much of it is done, from 0 to 1. */
  public interface Listener {
    void progress(String step, double done);
  }

  public static final List<Table> TABLES =
      List.of(
          table("region", "r_regionkey int; r_name char(25); r_comment varchar(152)"),
          table(
              "nation",
              "n_nationkey int; n_name char(25); n_regionkey int; n_comment varchar(152)"),
          table(
              "supplier",
              """
              s_suppkey int; s_name char(25); s_address varchar(40); s_nationkey int; s_phone char(15);
              s_acctbal numeric(15,2); s_comment varchar(101)\
              """),
          table(
              "customer",
              """
              c_custkey int; c_name varchar(25); c_address varchar(40); c_nationkey int; c_phone char(15);
              c_acctbal numeric(15,2); c_mktsegment char(10); c_comment varchar(117)\
              """),
          table(
              "part",
              """
              p_partkey int; p_name varchar(55); p_mfgr char(25); p_brand char(10); p_type varchar(25); p_size int;
              p_container char(10); p_retailprice numeric(15,2); p_comment varchar(23)\
              """),
          table(
              "partsupp",
              """
              ps_partkey int; ps_suppkey int; ps_availqty int; ps_supplycost numeric(15,2); ps_comment varchar(199)\
              """),
          table(
              "orders",
              """
              o_orderkey bigint; o_custkey int; o_orderstatus char(1); o_totalprice numeric(15,2); o_orderdate date;
              o_orderpriority char(15); o_clerk char(15); o_shippriority int; o_comment varchar(79)\
              """),
          table(
              "lineitem",
              """
              l_orderkey bigint; l_partkey int; l_suppkey int; l_linenumber int; l_quantity numeric(15,2);
              l_extendedprice numeric(15,2); l_discount numeric(15,2); l_tax numeric(15,2); l_returnflag char(1);
              l_linestatus char(1); l_shipdate date; l_commitdate date; l_receiptdate date; l_shipinstruct char(25);
              l_shipmode char(10); l_comment varchar(44)\
              """));

  private static final List<String> INDEXES =
      """
      ALTER TABLE region ADD PRIMARY KEY (r_regionkey)
      ALTER TABLE nation ADD PRIMARY KEY (n_nationkey)
      ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey)
      ALTER TABLE customer ADD PRIMARY KEY (c_custkey)
      ALTER TABLE part ADD PRIMARY KEY (p_partkey)
      ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey)
      ALTER TABLE orders ADD PRIMARY KEY (o_orderkey)
      ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber)
      CREATE INDEX ON supplier (s_nationkey)
      CREATE INDEX ON customer (c_nationkey)
      CREATE INDEX ON partsupp (ps_suppkey)
      CREATE INDEX ON orders (o_custkey)
      CREATE INDEX ON orders (o_orderdate)
      CREATE INDEX ON lineitem (l_partkey, l_suppkey)
      CREATE INDEX ON lineitem (l_suppkey)
      CREATE INDEX ON lineitem (l_shipdate)
      """
          .lines()
          .toList();

  private record Source(Iterable<? extends TpchEntity> rows, double count) {}

  private TpchData() {}

  private static Table table(String name, String columns) {
    return new Table(name, columns.replaceAll(";\\s*", ",\n"));
  }

  /** Loads the tables into the connection's current schema, which must not have them. */
  public static void load(Connection connection, double scale, Listener listener)
      throws SQLException {
    if (scale < MIN_SCALE) {
      throw new IllegalArgumentException("the scale must be at least " + MIN_SCALE);
    }
    // The standard pool of 300 MB takes longer to make than a small database does.
    Supplier<TextPool> text =
        scale >= 1
            ? TextPool.getDefaultTextPool()
            : Suppliers.memoize(
                () -> new TextPool(4 << 20, Distributions.getDefaultDistributions()));
    try (Statement statement = connection.createStatement()) {
      for (Table table : TABLES) {
        statement.execute("BEGIN; " + table.createSql());
        copy(connection, table.name(), source(table.name(), scale, text), listener);
        statement.execute("COMMIT");
      }
      statement.execute("SET maintenance_work_mem = '512MB'");
      for (int i = 0; i < INDEXES.size(); i++) {
        listener.progress("indexing", (double) i / INDEXES.size());
        statement.execute(INDEXES.get(i));
      }
      listener.progress("analyzing", 0);
      statement.execute(
          "VACUUM ANALYZE " + TABLES.stream().map(Table::name).collect(joining(", ")));
    }
  }

  private static Source source(String table, double scale, Supplier<TextPool> text) {
    Distributions words = Distributions.getDefaultDistributions();
    return switch (table) {
      case "region" -> new Source(new RegionGenerator(words, text), 5);
      case "nation" -> new Source(new NationGenerator(words, text), 25);
      case "supplier" ->
          new Source(new SupplierGenerator(scale, 1, 1, words, text), 10_000 * scale);
      case "customer" ->
          new Source(new CustomerGenerator(scale, 1, 1, words, text), 150_000 * scale);
      case "part" -> new Source(new PartGenerator(scale, 1, 1, words, text), 200_000 * scale);
      case "partsupp" -> new Source(new PartSupplierGenerator(scale, 1, 1, text), 800_000 * scale);
      case "orders" -> new Source(new OrderGenerator(scale, 1, 1, words, text), 1_500_000 * scale);
      default -> new Source(new LineItemGenerator(scale, 1, 1, words, text), 6_000_000 * scale);
    };
  }

  private static void copy(Connection connection, String table, Source source, Listener listener)
      throws SQLException {
    String sql = "COPY %s FROM STDIN (DELIMITER '|', FREEZE)".formatted(table);
    try (OutputStream out =
        new PGCopyOutputStream(connection.unwrap(PGConnection.class), sql, 1 << 16)) {
      long written = 0;
      for (TpchEntity row : source.rows()) {
        if (written++ % 20_000 == 0) {
          listener.progress("loading " + table, Math.min(1, written / source.count()));
        }
        byte[] line = row.toLine().getBytes(StandardCharsets.UTF_8);
        // The generator ends each line with one more delimiter.
        line[line.length - 1] = '\n';
        out.write(line);
      }
    } catch (IOException e) {
      throw new SQLException("could not load " + table, e);
    }
  }
}
