package px.executor.kernel;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.executor.zone.Zones;
import px.plan.value.Calendar;
import px.plan.value.Zone;

/** Finds the zone that a text argument names in each row. */
final class ZoneArgument {
  /** Learning a zone takes some queries, which pays only while names recur. */
  private static final int MAX_ZONES = 1000;

  private final Zones zones;
  private final UnaryOperator<Zone> ofAbbreviation;
  private final Map<String, Zone> byName = new HashMap<>();
  private @Nullable Heap dictionary;
  private @Nullable Zone[] byCode = new Zone[0];
  private byte @Nullable [] lastName;
  private Zone last = Zone.UTC;

  private ZoneArgument(Zones zones, UnaryOperator<Zone> ofAbbreviation) {
    this.zones = zones;
    this.ofAbbreviation = ofAbbreviation;
  }

  /**
   * For {@code AT TIME ZONE}. Where an abbreviation's meaning changes, wall clocks have their own
   * rule.
   */
  static ZoneArgument forConversion(Zones zones) {
    return new ZoneArgument(
        zones,
        zone ->
            new Zone() {
              @Override
              public int offsetAt(long instant) {
                return zone.offsetAt(instant);
              }

              @Override
              public long toInstant(long local) {
                Declined.unless(offsetAt(local - Calendar.DAY) == offsetAt(local + Calendar.DAY));
                return zone.toInstant(local);
              }
            });
  }

  /** For {@code date_trunc}, which takes some abbreviations to mean the place that uses them. */
  static ZoneArgument forTruncation(Zones zones) {
    return new ZoneArgument(
        zones,
        _ -> {
          throw new Declined();
        });
  }

  static boolean mayBeAbbreviation(String name) {
    return name.chars().allMatch(Character::isLetter) && !Zones.isUtc(name);
  }

  Zone of(Vector names, int row) {
    Heap heap = names.heap();
    int code = names.code(row);
    if (!heap.isDictionary()) {
      return lookUp(heap, code);
    }
    if (heap != dictionary) {
      dictionary = heap;
      byCode = new Zone[heap.size()];
    }
    Zone zone = byCode[code];
    if (zone == null) {
      zone = lookUp(heap, code);
      byCode[code] = zone;
    }
    return zone;
  }

  private Zone lookUp(Heap heap, int code) {
    int start = heap.start(code);
    int end = heap.end(code);
    if (lastName == null
        || !Arrays.equals(lastName, 0, lastName.length, heap.bytes(), start, end)) {
      last = byName.computeIfAbsent(heap.text(code), this::named);
      lastName = Arrays.copyOfRange(heap.bytes(), start, end);
    }
    return last;
  }

  private Zone named(String name) {
    Declined.unless(byName.size() < MAX_ZONES);
    return mayBeAbbreviation(name) ? ofAbbreviation.apply(zones.named(name)) : zones.named(name);
  }
}
