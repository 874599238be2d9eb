package px.plan;

/** Hands out the columns of one query. */
public final class Columns {
  private int nextId = 1;

  public Column create(String name, Type type) {
    return new Column(nextId++, name, type);
  }

  /** Goes on from here by itself. */
  public Columns fork() {
    var fork = new Columns();
    fork.nextId = nextId;
    return fork;
  }

  public Column copyOf(Column column) {
    return create(column.name(), column.type());
  }
}
