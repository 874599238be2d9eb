package px.server.route;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.server.session.Portal;
import px.server.session.Statement;
import px.server.wire.Arguments;

/**
 * One statement that the client wants run now.
 *
 * @param portal null in the simple protocol
 * @param rowLimit 0 for all rows
 */
record Asked(Statement statement, @Nullable Portal portal, int rowLimit) {
  static Asked simple(Statement statement) {
    return new Asked(statement, null, 0);
  }

  Arguments arguments() {
    return portal == null ? Arguments.NONE : portal.arguments();
  }

  List<Integer> declaredTypes() {
    return statement.declaredTypes();
  }
}
