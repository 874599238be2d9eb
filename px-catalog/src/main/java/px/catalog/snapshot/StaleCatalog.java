package px.catalog.snapshot;

/**
 * DDL has changed something that a statement was bound with. Binding it again will see the change.
 */
public final class StaleCatalog extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StaleCatalog() {
    super("the catalog changed while the query was being planned", null, false, false);
  }
}
