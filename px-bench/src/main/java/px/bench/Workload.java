package px.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import px.bench.client.JdbcClient;
import px.bench.client.Target;
import px.bench.tpch.TpchData;
import px.bench.tpch.TpchQueries;

/** A database and its queries. */
sealed interface Workload {
  /** A query whose constants may depend on a variant number. */
  record Query(String name, IntFunction<String> variants) {
    String sql(int variant) {
      return variants.apply(variant);
    }
  }

  String database();

  List<Query> queries();

  /** Fills the empty database. */
  void load(Target target, Progress progress)
      throws SQLException, IOException, InterruptedException;

  /** Makes the database, unless an earlier run has loaded it whole. */
  default void ensureLoaded(Target target, Progress progress)
      throws SQLException, IOException, InterruptedException {
    try (JdbcClient admin = target.in("postgres").primary()) {
      String comment =
          "SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = '%s'"
              .formatted(database());
      if (!admin.column(comment).contains("loaded by px-bench")) {
        admin.execute("DROP DATABASE IF EXISTS %s (FORCE)".formatted(database()));
        admin.execute("CREATE DATABASE " + database());
        load(target, progress);
        admin.execute("COMMENT ON DATABASE %s IS 'loaded by px-bench'".formatted(database()));
        admin.execute("CHECKPOINT");
      }
      // On the database, so that px's connections to the replicas get them too. Nothing should
      // spill, and PostgreSQL's JIT costs these queries more than it saves.
      for (String setting : List.of("work_mem = '256MB'", "random_page_cost = 1.1", "jit = off")) {
        admin.execute("ALTER DATABASE %s SET %s".formatted(database(), setting));
      }
      String lagging =
          "SELECT count(*) FROM pg_stat_replication WHERE replay_lsn < '%s'"
              .formatted(admin.value("SELECT pg_current_wal_flush_lsn()"));
      while (!admin.value(lagging).equals("0")) {
        progress.show("waiting for the replicas");
        Thread.sleep(200);
      }
    }
  }

  /** TPC-H at a scale factor. */
  record Tpch(double scale) implements Workload {
    @Override
    public String database() {
      return "bench_tpch_"
          + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString().replace('.', '_');
    }

    @Override
    public List<Query> queries() {
      return IntStream.rangeClosed(1, TpchQueries.COUNT)
          .mapToObj(n -> new Query("Q" + n, variant -> TpchQueries.text(n, scale, variant)))
          .toList();
    }

    @Override
    public void load(Target target, Progress progress) throws SQLException {
      try (JdbcClient primary = target.primary()) {
        TpchData.load(primary.connection(), scale, progress::show);
      }
    }
  }

  /** A folder with schema.sql and queries/*.sql, whose constants are fixed. */
  record Folder(Path folder) implements Workload {
    @Override
    public String database() {
      return "bench_"
          + folder
              .toAbsolutePath()
              .normalize()
              .getFileName()
              .toString()
              .toLowerCase(Locale.ROOT)
              .replaceAll("\\W", "_");
    }

    @Override
    public List<Query> queries() {
      try (Stream<Path> files = Files.list(folder.resolve("queries"))) {
        List<Query> queries = new ArrayList<>();
        for (Path file : files.filter(path -> path.toString().endsWith(".sql")).sorted().toList()) {
          String sql = Files.readString(file).replaceFirst(";\\s*$", "");
          queries.add(new Query(file.getFileName().toString().replace(".sql", ""), _ -> sql));
        }
        return queries;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void load(Target target, Progress progress) throws IOException, InterruptedException {
      progress.show("loading " + folder);
      target.runScript(folder.resolve("schema.sql"));
    }
  }
}
