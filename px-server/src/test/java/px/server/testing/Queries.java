package px.server.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.optimizer.bind.Binder;
import px.optimizer.bind.BoundQuery;
import px.optimizer.bind.Session;
import px.parser.Parser;
import px.parser.tree.Statement;

/** Binds queries without a coordinator, under PostgreSQL's default search path. */
public final class Queries {
  private Queries() {}

  public static BoundQuery bind(String sql, Catalog catalog, Session.Evaluator evaluator) {
    var session = new Session(List.of("pg_catalog", "public"), List.of(), evaluator);
    return Binder.bind(((Statement.Select) Parser.parse(sql, true)).query(), catalog, session);
  }

  /** What a {@link Session.Evaluator} on this connection answers. */
  public static List<@Nullable String> evaluate(Connection client, String select) {
    try (var statement = Sql.statement(client);
        ResultSet row = statement.executeQuery(select)) {
      return Sql.cells(row).getFirst();
    } catch (SQLException e) {
      throw new AssertionError(select, e);
    }
  }
}
