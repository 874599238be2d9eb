package px.bench.client;

import java.sql.SQLException;

/** A session that runs a query and times it, from sending it to having every row. */
public interface Client extends AutoCloseable {
  Answer run(String sql) throws SQLException;

  @Override
  void close() throws SQLException;
}
