package px.server.settings;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.hints.Hints;
import px.server.settings.ValueType.Names;
import px.server.settings.ValueType.Quantity;

/**
 * The values of all settings for one statement. Immutable. Start from the server's values, then
 * apply {@link #withPlaceholders}, {@link #withHints} and {@link #withWorkerCeiling}, in that
 * order.
 */
public final class PxSettings {
  public static final PxSettings DEFAULTS = new PxSettings(new EnumMap<>(Setting.class), false);

  private static final Map<Setting, Value> DEFAULT_VALUES = new EnumMap<>(Setting.class);

  static {
    for (Setting setting : Setting.values()) {
      DEFAULT_VALUES.put(setting, Value.of(setting, setting.defaultValue()));
    }
  }

  private final EnumMap<Setting, Value> changed;
  private final boolean forced;

  private record Value(String text, int amount) {
    static Value of(Setting setting, String text) {
      if (setting.type() instanceof Quantity quantity) {
        int amount = quantity.amount(setting.sqlName(), text);
        return new Value(quantity.units().format(amount), amount);
      }
      return new Value(setting.normalize(text), 0);
    }
  }

  private PxSettings(EnumMap<Setting, Value> changed, boolean forced) {
    this.changed = changed;
    this.forced = forced;
  }

  /** These settings with one changed. Throws PostgreSQL's error if the value is not valid. */
  public PxSettings with(Setting setting, String text) {
    var values = new EnumMap<>(changed);
    values.put(setting, Value.of(setting, text));
    return new PxSettings(values, forced);
  }

  /** As {@link #with}, for what a placeholder holds: an unset or invalid value changes nothing. */
  public PxSettings withStored(Setting setting, @Nullable String stored) {
    if (stored == null || stored.isEmpty()) {
      return this;
    }
    try {
      return with(setting, stored);
    } catch (SqlError _) {
      return this; // Anyone can write anything to a placeholder.
    }
  }

  /**
   * These settings under a client's session. {@code stored} gives {@code
   * current_setting(placeholder, true)} for each of {@link Setting#OF_SESSION}.
   */
  public PxSettings withPlaceholders(Function<Setting, @Nullable String> stored) {
    PxSettings result = this;
    for (Setting setting : Setting.OF_SESSION) {
      result = result.withStored(setting, stored.apply(setting));
    }
    return result;
  }

  /**
   * These settings under a statement's PX, NoPX and Set hints. {@code info} gets all that is wrong
   * with the hints, their own messages included. Does nothing unless {@link #hintsEnabled()}.
   */
  public PxSettings withHints(Hints hints, Consumer<Hints.Message> info) {
    if (!hintsEnabled()) {
      return this;
    }
    hints.messages().forEach(info);
    PxSettings result = this;
    for (Hints.Assignment assignment : hints.settings()) {
      try {
        Optional<Setting> setting = SettingNames.resolve(assignment.name());
        if (setting.isPresent()) {
          SettingNames.checkSettableInSession(setting.get());
          result = result.with(setting.get(), assignment.value());
        }
      } catch (SqlError e) {
        info.accept(new Hints.Message(e.getMessage(), Optional.ofNullable(e.detail()).orElse("")));
      }
    }
    return switch (hints.route()) {
      case UNSPECIFIED -> result;
      case NO_PX -> result.with(Setting.ENABLE_PX, "off");
      case PX -> new PxSettings(result.with(Setting.ENABLE_PX, "on").changed, true);
    };
  }

  /** These settings with the worker limit held to the administrators' value, 0 being none. */
  public PxSettings withWorkerCeiling(int ceiling) {
    return exceedsWorkerCeiling(ceiling)
        ? with(Setting.MAX_WORKERS_NUMBER, String.valueOf(ceiling))
        : this;
  }

  public boolean exceedsWorkerCeiling(int ceiling) {
    return ceiling > 0 && (maxWorkers() == 0 || maxWorkers() > ceiling);
  }

  /** The value as SHOW prints it. */
  public String show(Setting setting) {
    return value(setting).text();
  }

  /** Whether the statement may run as PX, by setting or by hint. */
  public boolean pxEnabled() {
    return isOn(Setting.ENABLE_PX);
  }

  /** Whether a PX hint asks for PX whatever the cost threshold. */
  public boolean forced() {
    return forced;
  }

  /** The chosen nodes; empty means every ready replica. */
  public List<String> nodes() {
    return Names.split(show(Setting.NODES));
  }

  public int dop() {
    return value(Setting.DOP_PER_NODE).amount();
  }

  /** Workers per node over all sessions; 0 is no limit. */
  public int maxWorkers() {
    return value(Setting.MAX_WORKERS_NUMBER).amount();
  }

  public boolean checkWorkers() {
    return isOn(Setting.ENABLE_CHECK_WORKERS);
  }

  /** Zero is never. */
  public Duration waitLockTimeout() {
    return duration(Setting.WAIT_LOCK_TIMEOUT);
  }

  public boolean usePrimary() {
    return isOn(Setting.USE_PRIMARY);
  }

  public int minPgPlanCost() {
    return value(Setting.MIN_PG_PLAN_COST).amount();
  }

  /** Blocks per granule. */
  public int scanUnitSize() {
    return value(Setting.SCAN_UNIT_SIZE).amount();
  }

  public boolean traceFallback() {
    return isOn(Setting.TRACE_FALLBACK);
  }

  public WorkersPolicy workersPolicy() {
    return WorkersPolicy.valueOf(Ascii.toUpperCase(show(Setting.WORKERS_POLICY)));
  }

  public Duration maxQueuingTime() {
    return duration(Setting.MAX_QUEUING_TIME);
  }

  public Duration maxReplayWait() {
    return duration(Setting.MAX_REPLAY_WAIT);
  }

  public boolean useCache() {
    return isOn(Setting.USE_CACHE);
  }

  public boolean hintsEnabled() {
    return isOn(Setting.ENABLE_HINT);
  }

  private boolean isOn(Setting setting) {
    return show(setting).equals("on");
  }

  private Duration duration(Setting setting) {
    return Duration.ofMillis(value(setting).amount());
  }

  private Value value(Setting setting) {
    Value value = changed.get(setting);
    return value != null ? value : requireNonNull(DEFAULT_VALUES.get(setting));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PxSettings that
        && forced == that.forced
        && changed.equals(that.changed);
  }

  @Override
  public String toString() {
    return Maps.transformValues(changed, Value::text).toString();
  }

  @Override
  public int hashCode() {
    return changed.hashCode() * 2 + (forced ? 1 : 0);
  }
}
