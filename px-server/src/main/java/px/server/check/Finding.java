package px.server.check;

/** One thing that was checked. {@code fix} is empty when it is in order. */
public record Finding(Severity severity, String text, String fix) {
  /** What a finding keeps px from doing. */
  public enum Severity {
    OK,
    /** px works, but the operator should know. */
    NOTE,
    /** px can relay, but no query can run as PX. */
    NO_PX,
    /** px cannot start as it was asked to. */
    FATAL
  }

  static Finding ok(String text) {
    return new Finding(Severity.OK, text, "");
  }

  public boolean isProblem() {
    return severity == Severity.NO_PX || severity == Severity.FATAL;
  }

  @Override
  public String toString() {
    String label =
        switch (severity) {
          case OK -> "ok";
          case NOTE -> "note";
          case NO_PX, FATAL -> "MISSING";
        };
    return "%-8s%s".formatted(label, text) + (fix.isEmpty() ? "" : "\n        Fix: " + fix);
  }
}
