package px.catalog;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import px.catalog.Lookup.Question;

/** The answers that statements share between two changes of a database's catalog. */
final class Generation {
  /** Clients choose the names that are looked up, so the answers need a limit. */
  private static final int MAX_ANSWERS = 100_000;

  private final Database database;
  private final CatalogClock.Version version;
  private final Map<Question<?, ?>, Object> builtIn;
  private final Map<Object, Object> derived = new ConcurrentHashMap<>();
  private final Map<Question<?, ?>, Object> answers =
      Caffeine.newBuilder().maximumSize(MAX_ANSWERS).<Question<?, ?>, Object>build().asMap();

  Generation(Database database, CatalogClock.Version version, @Nullable Generation previous) {
    this.database = database;
    this.version = version;
    this.builtIn =
        previous != null && previous.database.equals(database)
            ? previous.builtIn
            : new ConcurrentHashMap<>();
  }

  Database database() {
    return database;
  }

  Map<Object, Object> derived() {
    return derived;
  }

  CatalogClock.Version version() {
    return version;
  }

  Map<Question<?, ?>, Object> answers(Lookup.Scope scope) {
    return scope == Lookup.Scope.BUILT_IN ? builtIn : answers;
  }
}
