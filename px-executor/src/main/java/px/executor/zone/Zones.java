package px.executor.zone;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.run.Replica;
import px.plan.SessionSettings;
import px.plan.value.Zone;

/**
 * The time zones of one query. PostgreSQL is asked for a zone's offsets when a value first needs
 * them, an era at a time, and the process remembers the answer. So every name means what it means
 * to the server, be it a place, an abbreviation or a POSIX rule. A zone is for one thread.
 */
public final class Zones {
  private static final Set<String> UTC_NAMES = Set.of("UTC", "ETC/UTC", "GMT", "ETC/GMT");

  /** Entries expire so that new rules on the server arrive without a restart. */
  private static final Cache<Key, Era> ERAS =
      Caffeine.newBuilder().maximumSize(20_000).expireAfterWrite(Duration.ofHours(1)).build();

  /**
   * An era of one zone.
   *
   * @param name null for the session's zone
   * @param settings those that decide what the name means
   */
  private record Key(@Nullable String name, String settings, long era) {}

  private final SessionSettings settings;
  private final Supplier<Replica> replica;

  public Zones(SessionSettings settings, Supplier<Replica> replica) {
    this.settings = settings;
    this.replica = replica;
  }

  public static boolean isUtc(String name) {
    return UTC_NAMES.contains(name.toUpperCase(Locale.ROOT));
  }

  public Zone session() {
    String name = settings.get("TimeZone");
    return isUtc(name) ? Zone.UTC : new LearnedZone(era -> era(new Key(null, name, era)));
  }

  /**
   * The zone of {@code AT TIME ZONE name}. The server's error for a bad name comes on first use.
   */
  public Zone named(String name) {
    if (isUtc(name)) {
      return Zone.UTC;
    }
    String context =
        name.contains("/")
            ? ""
            : settings.get("timezone_abbreviations") + " " + settings.get("TimeZone");
    return new LearnedZone(era -> era(new Key(name, context, era)));
  }

  private Era era(Key key) {
    // Not under the cache's lock: one query's stalled connection must not hold up the others.
    Era era = ERAS.getIfPresent(key);
    if (era == null) {
      era = Era.fetch(key.era(), key.name(), replica.get());
      ERAS.put(key, era);
    }
    return era;
  }
}
