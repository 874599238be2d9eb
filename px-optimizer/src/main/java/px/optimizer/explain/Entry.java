package px.optimizer.explain;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.plan.Plans;

/**
 * One operator as EXPLAIN shows it. Each fact is added in both its forms: as text, and under the
 * name that PostgreSQL's JSON format gives it.
 */
final class Entry {
  private final StringBuilder headline;
  private final List<String> details = new ArrayList<>();
  private final Map<String, Object> properties = new LinkedHashMap<>();
  private final List<Entry> children = new ArrayList<>();
  private @Nullable String subplanName;

  Entry(String title, String nodeType) {
    headline = new StringBuilder(title);
    properties.put("Node Type", nodeType);
  }

  Entry(String title) {
    this(title, title);
  }

  /** Continues the first line. */
  void append(String text) {
    headline.append(text);
  }

  /** Adds a line to the text only. */
  void line(String text) {
    details.add(text);
  }

  /** Adds to the JSON only. */
  void property(String name, Object value) {
    properties.put(name, value);
  }

  boolean has(String property) {
    return properties.containsKey(property);
  }

  void detail(String name, String value) {
    line(name + ": " + value);
    property(name, value);
  }

  /** Adds nothing for an empty list. */
  void detail(String name, List<String> values) {
    if (!values.isEmpty()) {
      line(name + ": " + String.join(", ", values));
      property(name, values);
    }
  }

  void child(String relationship, Entry child) {
    child.property("Parent Relationship", relationship);
    children.add(child);
  }

  /** Prints it under a heading of its own. */
  void nameSubplan(String name) {
    subplanName = name;
    property("Subplan Name", name);
  }

  List<String> text() {
    List<String> lines = new ArrayList<>(List.of(headline.toString()));
    writeBelow("  ", lines);
    return lines;
  }

  private void writeBelow(String indent, List<String> lines) {
    details.forEach(detail -> lines.add(indent + detail));
    for (Entry child : children) {
      String childIndent = indent;
      if (child.subplanName != null) {
        lines.add(indent + child.subplanName);
        childIndent += "  ";
      }
      lines.add(childIndent + "->  " + child.headline);
      child.writeBelow(childIndent + "      ", lines);
    }
  }

  Map<String, Object> json() {
    Map<String, Object> object = new LinkedHashMap<>(properties);
    if (!children.isEmpty()) {
      object.put("Plans", Plans.map(children, Entry::json));
    }
    return object;
  }
}
