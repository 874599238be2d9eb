package px.executor.run;

/** A relation's heap blocks from {@code first} up to but not including {@code end}. */
public record BlockRange(int relation, int first, int end) {}
