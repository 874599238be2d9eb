package px.server.settings;

import static java.lang.Integer.MAX_VALUE;
import static px.server.settings.Units.KILOBYTES;
import static px.server.settings.Units.MILLISECONDS;
import static px.server.settings.Units.NONE;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import px.server.settings.ValueType.Bool;
import px.server.settings.ValueType.Choice;
import px.server.settings.ValueType.Names;
import px.server.settings.ValueType.Quantity;

/**
 * Every setting of px. PostgreSQL holds the values under {@link #placeholder()}, which gives them
 * its scopes and transaction rules. Those names are stored in users' databases: never change one.
 */
public enum Setting {
  ENABLE_PX(
      "polar_enable_px",
      new Bool(),
      "off",
      Scope.SESSION,
      "Routes qualifying queries to the PX optimizer."),
  NODES(
      "polar_px_nodes",
      new Names(),
      "",
      Scope.SESSION,
      "Names the nodes that run PX queries; empty means every ready replica."),
  DOP_PER_NODE(
      "polar_px_dop_per_node",
      new Quantity(1, 128, NONE),
      "3",
      Scope.SESSION,
      "Sets the number of segments per node."),
  MAX_WORKERS_NUMBER(
      "polar_px_max_workers_number",
      new Quantity(0, MAX_VALUE, NONE),
      "30",
      Scope.CAPPED,
      "Limits the workers per node over all sessions; 0 is no limit."),
  ENABLE_CHECK_WORKERS(
      "polar_px_enable_check_workers",
      new Bool(),
      "off",
      Scope.SESSION,
      "Allows PX only on tables whose px_workers is above 0."),
  WAIT_LOCK_TIMEOUT(
      "polar_px_wait_lock_timeout",
      new Quantity(0, MAX_VALUE, MILLISECONDS),
      "30min",
      Scope.SESSION,
      "Cancels a PX query that has blocked a lock request this long; 0 is never."),
  USE_PRIMARY(
      "polar_px_use_primary",
      new Bool(),
      "off",
      Scope.SESSION,
      "Lets the primary's worker take part, as it always does when there is no replica."),
  MIN_PG_PLAN_COST(
      "polar_px_min_pg_plan_cost",
      new Quantity(0, MAX_VALUE, NONE),
      "50000",
      Scope.SESSION,
      "Keeps a cheaper query on the primary if PostgreSQL's plan has no sequential scan."),
  SCAN_UNIT_SIZE(
      "polar_px_scan_unit_size",
      new Quantity(1, 8192, NONE),
      "512",
      Scope.SERVER,
      "Sets the number of blocks per granule."),
  TRACE_FALLBACK(
      "polar_px_optimizer_trace_fallback",
      new Bool(),
      "off",
      Scope.SESSION,
      "Reports the reason whenever a query stays on the primary."),
  WORKERS_POLICY(
      "polar_px_workers_policy",
      new Choice(ImmutableList.of("local", "multi_nodes", "auto")),
      "multi_nodes",
      Scope.SESSION,
      "Sets how a query's nodes and segments are chosen."),
  MAX_QUEUING_TIME(
      "polar_px_max_queuing_time",
      new Quantity(0, MAX_VALUE, MILLISECONDS),
      "200ms",
      Scope.SESSION,
      "Sets how long the auto policy queues a query before the primary runs it."),
  MAX_REPLAY_WAIT(
      "polar_px_max_replay_wait",
      new Quantity(0, MAX_VALUE, MILLISECONDS),
      "1s",
      Scope.SESSION,
      "Sets how long to wait for a lagging replica before leaving it out."),
  USE_CACHE(
      "polar_px_use_cache",
      new Bool(),
      "on",
      Scope.SESSION,
      "Reads from the column cache; off reads everything from PostgreSQL."),
  CACHE_SIZE(
      "polar_px_cache_size",
      new Quantity(0, MAX_VALUE, KILOBYTES),
      "0",
      Scope.WORKER,
      "Limits a worker's column cache; 0 is half of its heap."),
  QUERY_MEMORY(
      "polar_px_query_memory",
      new Quantity(0, MAX_VALUE, KILOBYTES),
      "0",
      Scope.WORKER,
      "Limits one query's memory on a worker before it spills; 0 is a quarter of its heap."),
  ENABLE_HINT("pg_hint_plan.enable_hint", new Bool(), "on", Scope.SESSION, "Obeys hint comments.");

  /** Who may set a setting, and where. */
  public enum Scope {
    /** Any role, anywhere. */
    SESSION,
    /** As {@link #SESSION}, but an ordinary role can only lower the administrators' value. */
    CAPPED,
    /** ALTER SYSTEM or the coordinator's configuration. */
    SERVER,
    /** A worker's configuration. */
    WORKER
  }

  /** The settings that a client's own session can hold. */
  public static final List<Setting> OF_SESSION =
      List.of(values()).stream()
          .filter(setting -> setting.scope == Scope.SESSION || setting.scope == Scope.CAPPED)
          .toList();

  private static final Map<String, Setting> BY_NAME = new HashMap<>();

  static {
    for (Setting setting : values()) {
      BY_NAME.put(setting.sqlName, setting);
      BY_NAME.put(setting.placeholder, setting);
    }
  }

  private final String sqlName;
  private final String placeholder;
  private final ValueType type;
  private final String defaultValue;
  private final Scope scope;
  private final String description;

  Setting(String sqlName, ValueType type, String defaultValue, Scope scope, String description) {
    this.sqlName = sqlName;
    this.placeholder = sqlName.contains(".") ? sqlName : "px." + sqlName;
    this.type = type;
    this.defaultValue = defaultValue;
    this.scope = scope;
    this.description = description;
  }

  /** The setting with this name or placeholder, in any letter case. */
  public static Optional<Setting> named(String name) {
    return Optional.ofNullable(BY_NAME.get(Ascii.toLowerCase(name)));
  }

  /** As {@link #named}, but not by its placeholder: statements on that need no rewriting. */
  public static Optional<Setting> ofSqlName(String name) {
    return named(name).filter(setting -> Ascii.equalsIgnoreCase(setting.sqlName, name));
  }

  /** The value as SHOW prints it. Throws PostgreSQL's error if the text is not a valid value. */
  public String normalize(String text) {
    return type.normalize(sqlName, text);
  }

  /** Forgives a unit in the wrong letter case, as configuration files do and SET does not. */
  public String correctCase(String text) {
    return type instanceof Quantity quantity ? quantity.units().correctCase(text) : text;
  }

  /**
   * The value as its placeholder holds it. An empty list becomes a space, because an empty
   * placeholder is one that nobody has set.
   */
  public String toStored(String text) {
    String value = normalize(text);
    return value.isEmpty() ? " " : value;
  }

  public String sqlName() {
    return sqlName;
  }

  public String placeholder() {
    return placeholder;
  }

  public ValueType type() {
    return type;
  }

  public String defaultValue() {
    return defaultValue;
  }

  public Scope scope() {
    return scope;
  }

  public String description() {
    return description;
  }
}
