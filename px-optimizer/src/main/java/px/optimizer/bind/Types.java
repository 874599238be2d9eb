package px.optimizer.bind;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.catalog.Attribute;
import px.catalog.Catalog;
import px.catalog.PgCollation;
import px.catalog.PgType;
import px.catalog.Unsupported;
import px.parser.tree.TypeName;
import px.plan.Collation;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Type;

/** Makes the plan's types from the catalog's, and refuses those that px cannot carry. */
final class Types {
  /** Of a quoted literal or NULL, until its context gives it a type. */
  static final Type UNKNOWN =
      new Type(Oids.UNKNOWN, Kind.TEXT, "pg_catalog.unknown", -1, null, List.of());

  /** The size of a length word, which the modifiers of variable-length types include. */
  private static final int HEADER = 4;

  private static final int MAX_TIME_PRECISION = 6;
  private static final int ANY_INTERVAL_PRECISION = 0xffff;

  private final Catalog catalog;
  private final Map<Integer, Type> made = new HashMap<>();

  Types(Catalog catalog) {
    this.catalog = catalog;
  }

  static boolean isUnknown(Expr value) {
    return value.type().oid() == Oids.UNKNOWN;
  }

  /** A domain gives its base type, with the domain's modifier. */
  Type of(int oid) {
    Type type = made.get(oid);
    if (type == null) {
      type = make(catalog.type(oid));
      made.put(oid, type);
    }
    return type;
  }

  private Type make(PgType type) {
    if (type.base() != 0) {
      Type base = of(type.base());
      return base.withTypmod(Math.max(base.typmod(), type.baseTypmod()))
          .withCollation(collation(type.collation()));
    }
    if (type.kind() == PgType.Kind.PSEUDO) {
      throw new Unsupported("px does not handle values of type " + type.name());
    }
    if (type.oid() != Oids.REGCONFIG) {
      requirePortable(type);
    }
    Stream.of(type.element(), type.subtype()).filter(part -> part != 0).forEach(this::of);
    return new Type(
        type.oid(),
        type.kind() == PgType.Kind.ENUM ? Kind.ENUM : Type.kindOf(type.oid()),
        Type.kindOf(type.oid()) == Kind.OPAQUE ? type.sqlName() : "pg_catalog." + type.name(),
        -1,
        collation(type.collation()),
        type.enumLabels());
  }

  /** Whether the query has a value of the type, or one that holds such values. */
  boolean isUsed(int oid) {
    return made.containsKey(oid);
  }

  Type text() {
    return of(Oids.TEXT);
  }

  Type of(Attribute column) {
    requirePortable(catalog.type(column.type()));
    Type type = of(column.type());
    return type.withTypmod(Math.max(type.typmod(), column.typmod()))
        .withCollation(collation(column.collation()));
  }

  /** The type that a cast names. */
  Type named(TypeName name, List<String> searchPath) {
    String last = name.name().getLast();
    PgType found =
        catalog
            .findType(Origin.schemas(name.name(), searchPath), last)
            .orElseThrow(() -> new Unsupported("type \"%s\" is unknown to px".formatted(last)));
    Type type = castTarget(name.array() ? found.array() : found.oid());
    return name.modifiers().isEmpty() ? type : type.withTypmod(typmod(found, name.modifiers()));
  }

  Type castTarget(int oid) {
    requireConstructible(oid);
    return of(oid);
  }

  /** No check of a domain may be skipped, or run by a service role. */
  void requireConstructible(int oid) {
    for (PgType type = catalog.type(oid); !Catalog.isBuiltIn(type.oid()); ) {
      if (type.kind() == PgType.Kind.ENUM) {
        break;
      }
      int inner = type.isArray() ? type.element() : type.base();
      if (inner == 0 || type.constrained() || type.collation() != catalog.type(inner).collation()) {
        throw new Unsupported("px does not make values of user-defined type " + type.name());
      }
      type = catalog.type(inner);
    }
  }

  int arrayOf(int element) {
    PgType type = catalog.type(element);
    if (type.array() == 0) {
      throw new Unsupported("type %s has no array type".formatted(type.name()));
    }
    return type.array();
  }

  /** The base type of an array's elements, or 0 if the type is no array. */
  int elementOf(int oid) {
    int element = catalog.type(oid).element();
    boolean vector = oid == Oids.INT2VECTOR || oid == Oids.OIDVECTOR;
    return element == 0 || vector ? 0 : catalog.baseType(element).oid();
  }

  boolean isCollatable(Type type) {
    return type.collation() != null
        || (type.kind() == Kind.OPAQUE
            ? catalog.type(type.oid()).collation() != 0
            : type.kind().isText());
  }

  boolean isComposite(Type type) {
    return type.kind() == Kind.OPAQUE && catalog.type(type.oid()).relation() != 0;
  }

  @Nullable Collation collation(int oid) {
    if (oid == 0) {
      return null;
    }
    PgCollation found = catalog.collation(oid);
    return oid == PgCollation.C
        ? Collation.C
        : new Collation(
            oid, found.sqlName(), found.deterministic(), found.bytewise(), found.asciiCase());
  }

  /** The text of an object's name depends on the reader's search path, and on later renames. */
  private void requirePortable(PgType type) {
    if (Catalog.isBuiltIn(type.oid())
        && (type.name().startsWith("reg") || type.name().equals("aclitem"))) {
      throw new Unsupported("px does not handle values of type " + type.name());
    }
    for (int part : List.of(type.element(), type.base(), type.subtype())) {
      if (part != 0) {
        requirePortable(catalog.type(part));
      }
    }
    if (type.relation() != 0) {
      catalog.relation(type.relation()).columns().forEach(this::of);
    }
  }

  private static int typmod(PgType type, List<Integer> modifiers) {
    int first = modifiers.getFirst();
    boolean two = modifiers.size() > 1;
    return switch (type.oid()) {
      case Oids.NUMERIC -> (first << 16 | (two ? modifiers.get(1) & 0x7ff : 0)) + HEADER;
      case Oids.BPCHAR, Oids.VARCHAR -> first + HEADER;
      case Oids.BIT, Oids.VARBIT -> first;
      case Oids.TIME, Oids.TIMETZ, Oids.TIMESTAMP, Oids.TIMESTAMPTZ ->
          Math.min(first, MAX_TIME_PRECISION);
      case Oids.INTERVAL ->
          first << 16
              | (two ? Math.min(modifiers.get(1), MAX_TIME_PRECISION) : ANY_INTERVAL_PRECISION);
      default -> throw new Unsupported("px does not handle modifiers of type " + type.name());
    };
  }
}
