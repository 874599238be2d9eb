package px.executor.zone;

import static px.plan.value.Calendar.SECOND;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.run.Replica;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.SessionSettings;
import px.plan.Type;
import px.plan.value.Zone;

/**
 * The time zones of one query. PostgreSQL is asked for a zone's offsets when a value first needs
 * them, an era at a time, and the process remembers the answer. So every name means what it means
 * to the server, be it a place, an abbreviation or a POSIX rule. A zone is for one thread.
 */
public final class Zones {
  private static final Set<String> UTC_NAMES = Set.of("UTC", "ETC/UTC", "GMT", "ETC/GMT");

  private static final Expr INSTANT = Exprs.nullOf(Type.TIMESTAMPTZ);
  private static final Expr.Sql SESSION_OFFSET =
      new Expr.Sql(
          List.of("pg_catalog.date_part('timezone', ", ")"), List.of(INSTANT), Type.FLOAT8);
  private static final Expr.Sql NAMED_OFFSET =
      new Expr.Sql(
          List.of(
              "pg_catalog.date_part('epoch', pg_catalog.timezone(",
              ", ",
              ")) OPERATOR(pg_catalog.-) pg_catalog.date_part('epoch', ",
              ")"),
          List.of(Exprs.nullOf(Type.TEXT), INSTANT, INSTANT),
          Type.FLOAT8);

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
      era = Era.survey(key.era(), seconds -> offsets(key.name(), seconds));
      ERAS.put(key, era);
    }
    return era;
  }

  private long[] offsets(@Nullable String name, long[] seconds) {
    int count = seconds.length;
    var builder = new VectorBuilder(Kind.TIMESTAMPTZ);
    Arrays.stream(seconds).forEach(second -> builder.appendWord(second * SECOND));
    Vector instants = builder.build();
    Vector offsets;
    if (name == null) {
      offsets = replica.get().evaluate(SESSION_OFFSET, List.of(instants), count);
    } else {
      var names = new Vector(Kind.TEXT, count);
      names.writableHeap().add(name.getBytes(StandardCharsets.UTF_8));
      offsets = replica.get().evaluate(NAMED_OFFSET, List.of(names, instants, instants), count);
    }
    return Arrays.stream(offsets.words(), 0, count)
        .map(bits -> (long) Double.longBitsToDouble(bits))
        .toArray();
  }
}
