package px.server.session;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The backend's statements or portals by name, seen at both ends of the pipeline: as they will be
 * if every request on its way succeeds, and as the replies so far have left them.
 */
final class Names<T> {
  private final Map<String, T> expected = new HashMap<>();
  private final Map<String, T> actual = new HashMap<>();
  private final Consumer<T> onRemoval;

  Names(Consumer<T> onRemoval) {
    this.onRemoval = onRemoval;
  }

  /** What a request sent now is likely to find. Once the pipeline is empty it is certain. */
  @Nullable T likely(String name) {
    T value = expected.get(name);
    return value != null ? value : actual.get(name);
  }

  @Nullable T actual(String name) {
    return actual.get(name);
  }

  List<T> all() {
    var values = new ArrayList<>(actual.values());
    values.addAll(expected.values());
    return values;
  }

  /** A request that defines the name has been sent. */
  void expect(String name, T value) {
    expected.put(name, value);
  }

  /** That request has failed, or was skipped. */
  @SuppressWarnings("ReferenceEquality") // An equal, later definition is still on its way.
  void abandon(String name, T value) {
    if (expected.get(name) == value) {
      expected.remove(name);
    }
  }

  /** That request has succeeded. */
  void confirm(String name, T value) {
    abandon(name, value);
    T replaced = actual.put(name, value);
    if (replaced != null) {
      onRemoval.accept(replaced);
    }
  }

  void remove(String name) {
    T removed = actual.remove(name);
    if (removed != null) {
      onRemoval.accept(removed);
    }
  }

  void clear() {
    if (!actual.isEmpty()) {
      actual.values().forEach(onRemoval);
      actual.clear();
    }
  }
}
