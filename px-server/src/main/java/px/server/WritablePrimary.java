package px.server;

import com.google.common.base.Suppliers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import px.catalog.connect.Rows;
import px.server.config.Address;
import px.server.config.ServerUrl;

/** Which of the primary URL's hosts accepts writes. If none does, the last that did. */
public final class WritablePrimary implements Supplier<Address> {
  private static final Duration TRUSTED_FOR = Duration.ofSeconds(1);
  private static final Map<String, String> IMPATIENT =
      Map.of("connectTimeout", "2", "loginTimeout", "3", "socketTimeout", "3");

  private final ServerUrl url;
  private final Supplier<Address> recent = Suppliers.memoizeWithExpiration(this::find, TRUSTED_FOR);
  private Address last;

  public WritablePrimary(ServerUrl url) {
    this.url = url;
    this.last = url.hosts().getFirst();
  }

  @Override
  public Address get() {
    return url.hosts().size() == 1 ? last : recent.get();
  }

  private Address find() {
    Stream<Address> candidates = Stream.concat(Stream.of(last), url.hosts().stream()).distinct();
    last = candidates.filter(this::isWritable).findFirst().orElse(last);
    return last;
  }

  private boolean isWritable(Address host) {
    try (Connection connection = url.at(host).connect(url.database(), IMPATIENT)) {
      return Rows.one(
          connection, "SELECT NOT pg_catalog.pg_is_in_recovery()", row -> row.getBoolean(1));
    } catch (SQLException _) {
      return false;
    }
  }
}
