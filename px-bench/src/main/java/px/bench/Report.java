package px.bench;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A Markdown table on standard output, printed as it grows, and the wrong answers met on the way.
 */
final class Report {
  private static final int FIRST_WIDTH = 16;
  private static final int WIDTH = 9;

  private final Progress progress;
  private final Set<String> faults = Collections.synchronizedSet(new LinkedHashSet<>());
  private List<String> headings = List.of();

  Report(Progress progress) {
    this.progress = progress;
  }

  void line(String text) {
    progress.clear();
    System.out.println(text);
  }

  void table(String... columns) {
    headings = List.of(columns);
    line("");
    row((Object[]) columns);
    line(
        IntStream.range(0, columns.length)
            .mapToObj(i -> "-".repeat(width(i) + 1) + (i == 0 ? "-" : ":"))
            .collect(joining("|", "|", "|")));
  }

  /** A number that is NaN was not measured. */
  void row(Object... cells) {
    line(
        IntStream.range(0, cells.length)
            .mapToObj(i -> ("%" + (i == 0 ? "-" : "") + width(i) + "s").formatted(text(cells[i])))
            .collect(joining(" | ", "| ", " |")));
  }

  void check(String what, Optional<String> difference) {
    difference.ifPresent(text -> faults.add(what + ": " + text));
  }

  /** Lists the wrong answers, and returns the exit status. */
  int finish() {
    progress.clear();
    faults.forEach(fault -> System.out.println("WRONG " + fault));
    return faults.isEmpty() ? 0 : 1;
  }

  private int width(int column) {
    return Math.max(column == 0 ? FIRST_WIDTH : WIDTH, headings.get(column).length());
  }

  private static String text(Object cell) {
    if (cell instanceof Double number) {
      return number.isNaN()
          ? ""
          : String.format(
              Locale.ROOT, number >= 100 ? "%.0f" : number >= 10 ? "%.1f" : "%.2f", number);
    }
    return cell.toString();
  }
}
