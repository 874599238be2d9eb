package px.catalog;

import java.util.List;

/**
 * A row of pg_proc.
 *
 * @param source {@code prosrc} of an internal function, which names its C code; otherwise empty
 * @param argumentTypes input arguments only
 * @param argumentNames of the input arguments; empty if none is named
 * @param defaults SQL for the last {@code defaults.size()} arguments
 * @param variadicElement the element type of a variadic last argument
 * @param outputs the OUT and TABLE arguments
 */
public record PgFunction(
    int oid,
    String schema,
    String name,
    Kind kind,
    String language,
    String source,
    Volatility volatility,
    boolean strict,
    boolean returnsSet,
    int returnType,
    List<Integer> argumentTypes,
    List<String> argumentNames,
    List<String> defaults,
    int variadicElement,
    List<Output> outputs) {

  /** {@code prokind}. */
  public enum Kind {
    FUNCTION,
    AGGREGATE,
    WINDOW,
    PROCEDURE
  }

  /** {@code provolatile}. */
  public enum Volatility {
    IMMUTABLE,
    STABLE,
    VOLATILE
  }

  /** A result column; its name may be empty. */
  public record Output(String name, int type) {}

  /** Whether it came with PostgreSQL, and was not merely put into pg_catalog. */
  public boolean builtIn() {
    return Catalog.isBuiltIn(oid) && schema.equals("pg_catalog");
  }
}
