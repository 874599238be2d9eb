package px.catalog;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import px.catalog.DefinitionQueries.Name;
import px.catalog.Lookup.Question;
import px.catalog.Lookup.Scope;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Sql;

/**
 * One statement's view of one database's catalog. It loads on demand through a shared cache, gives
 * the same answer each time it is asked, and remembers its answers so that {@link #isCurrent} can
 * check them.
 *
 * <p>Lookups by name take the schemas to search, in order: one for a qualified name, otherwise the
 * session's {@code current_schemas(true)}. Lookups by OID throw {@link Unsupported} if the object
 * is gone, as does any lookup when the primary cannot be reached. Thread-safe.
 */
public final class Catalog {
  private static final int FIRST_NORMAL_OID = 16384;

  private static final Lookup<Boolean, Map<Integer, PgType>> CORE_TYPES =
      new Lookup<>(Scope.BUILT_IN, (connection, _) -> TypeQueries.core(connection));
  private static final Lookup<Integer, Optional<PgType>> TYPE = definition(TypeQueries::byOid);
  private static final Lookup<Name, Optional<Integer>> TYPE_NAME =
      definition(DefinitionQueries::typeNamed);
  private static final Lookup<Integer, Optional<PgFunction>> CORE_FUNCTION =
      new Lookup<>(Scope.BUILT_IN, RoutineQueries::function);
  private static final Lookup<Integer, Optional<PgFunction>> FUNCTION =
      definition(RoutineQueries::function);
  private static final Lookup<String, List<PgFunction>> FUNCTIONS =
      definition(RoutineQueries::functions);
  private static final Lookup<Integer, Optional<PgOperator>> CORE_OPERATOR =
      new Lookup<>(Scope.BUILT_IN, RoutineQueries::operator);
  private static final Lookup<Integer, Optional<PgOperator>> OPERATOR =
      definition(RoutineQueries::operator);
  private static final Lookup<String, List<PgOperator>> OPERATORS =
      definition(RoutineQueries::operators);
  private static final Lookup<Boolean, Map<List<Integer>, PgCast>> CASTS =
      definition((connection, _) -> RoutineQueries.casts(connection));
  private static final Lookup<Integer, Optional<PgCollation>> COLLATION =
      definition(DefinitionQueries::collation);
  private static final Lookup<Name, Optional<Integer>> COLLATION_NAME =
      definition(DefinitionQueries::collationNamed);
  private static final Lookup<Name, Optional<Integer>> RELATION_NAME =
      definition(DefinitionQueries::relationNamed);
  private static final Lookup<Integer, Optional<Relation>> RELATION =
      definition((connection, oid) ->
          RelationQueries.relations(connection, List.of(oid)).stream().findFirst());
  private static final Lookup<List<Integer>, List<Relation>> RELATIONS =
      definition(RelationQueries::relations);
  private static final Lookup<Integer, Statistics> STATISTICS =
      new Lookup<>(Scope.ESTIMATE, DefinitionQueries::statistics);

  private final Catalogs catalogs;
  private final Map<Question<?, ?>, Object> given = new ConcurrentHashMap<>();
  private final Generation first;
  private volatile Generation generation;

  // Resolving one operator asks for hundreds of types and casts.
  private final Supplier<Map<Integer, PgType>> coreTypes =
      Suppliers.memoize(() -> ask(CORE_TYPES, true));
  private final Supplier<Map<List<Integer>, PgCast>> casts =
      Suppliers.memoize(() -> ask(CASTS, true));

  Catalog(Catalogs catalogs, Generation generation) {
    this.catalogs = catalogs;
    this.first = generation;
    this.generation = generation;
  }

  /** A catalog with a cache of its own that follows no changes, for tools and tests. */
  public static Catalog of(ConnectionPools pools, String database) {
    return new Catalogs(pools, pools, CatalogClock.STOPPED).catalog(database);
  }

  /** Whether initdb made the object. */
  public static boolean isBuiltIn(int oid) {
    return Integer.compareUnsigned(oid, FIRST_NORMAL_OID) < 0;
  }

  public Database database() {
    return generation.database();
  }

  /** Whether no change to the catalog was known of between the making of the two views. */
  public boolean beganWith(Catalog other) {
    return first == other.first;
  }

  public PgType type(int oid) {
    PgType core = coreTypes.get().get(oid);
    return core != null ? core : present(ask(TYPE, oid), "type", oid);
  }

  public Optional<PgType> findType(List<String> schemas, String name) {
    return ask(TYPE_NAME, new Name(schemas, name)).map(this::type);
  }

  /** The type beneath any number of domains. */
  public PgType baseType(int oid) {
    PgType type = type(oid);
    return type.base() == 0 ? type : baseType(type.base());
  }

  public PgFunction function(int oid) {
    return present(ask(isBuiltIn(oid) ? CORE_FUNCTION : FUNCTION, oid), "function", oid);
  }

  /** Every function of that name in those schemas, the earlier schemas' first. */
  public List<PgFunction> functions(List<String> schemas, String name) {
    return inSchemas(ask(FUNCTIONS, name), schemas, PgFunction::schema);
  }

  public PgOperator operator(int oid) {
    return present(ask(isBuiltIn(oid) ? CORE_OPERATOR : OPERATOR, oid), "operator", oid);
  }

  /** Every operator of that name in those schemas, the earlier schemas' first. */
  public List<PgOperator> operators(List<String> schemas, String name) {
    return inSchemas(ask(OPERATORS, name), schemas, PgOperator::schema);
  }

  /** The row of pg_cast. From a type to itself, it is the function that applies a type modifier. */
  public Optional<PgCast> cast(int source, int target) {
    return Optional.ofNullable(casts.get().get(List.of(source, target)));
  }

  /**
   * Shares between statements what follows from built-in objects and the casts alone, such as the
   * choice among overloads. The key's class must fix the answer's.
   */
  @SuppressWarnings("unchecked")
  public <V> V derive(Object key, Supplier<V> derivation) {
    var _ = casts.get(); // The statement depends on them, even if another has done the work.
    Map<Object, Object> derived = generation.derived();
    V answer = (V) derived.get(key);
    if (answer == null) {
      answer = derivation.get();
      derived.put(key, answer);
    }
    return answer;
  }

  public PgCollation collation(int oid) {
    return present(ask(COLLATION, oid), "collation", oid);
  }

  public Optional<PgCollation> findCollation(List<String> schemas, String name) {
    return ask(COLLATION_NAME, new Name(schemas, name)).map(this::collation);
  }

  public Relation relation(int oid) {
    return present(ask(RELATION, oid), "relation", oid);
  }

  public Optional<Relation> findRelation(List<String> schemas, String name) {
    return ask(RELATION_NAME, new Name(schemas, name)).map(this::relation);
  }

  /** The relation, then its partitions or inheritance children at every depth, each once. */
  public List<Relation> family(int oid) {
    Map<Integer, Relation> found = new LinkedHashMap<>();
    List<Integer> level = List.of(oid);
    while (!level.isEmpty()) {
      prefetch(level);
      List<Relation> members = level.stream().map(this::relation).toList();
      members.forEach(member -> found.put(member.oid(), member));
      level =
          members.stream()
              .flatMap(member -> member.children().stream())
              .filter(child -> !found.containsKey(child))
              .distinct()
              .toList();
    }
    return List.copyOf(found.values());
  }

  /** A table's {@code px_workers}; a partition without one takes its parent's. */
  public int pxWorkers(int oid) {
    Relation relation = relation(oid);
    boolean inherits =
        relation.pxWorkers() == 0
            && relation.partitionBound() != null
            && !relation.parents().isEmpty();
    return inherits ? pxWorkers(relation.parents().getFirst()) : relation.pxWorkers();
  }

  /** Has this view alone hold a table that the database does not. */
  public void suppose(Relation table, Statistics statistics) {
    var name = new Name(List.of("pg_catalog", table.schema()), table.name());
    given.put(new Question<>(RELATION_NAME, name), Optional.of(table.oid()));
    given.put(new Question<>(RELATION, table.oid()), Optional.of(table));
    given.put(new Question<>(STATISTICS, table.oid()), statistics);
  }

  public Statistics statistics(int relation) {
    return ask(STATISTICS, relation);
  }

  /** The users' types and collations that this view has been asked about. */
  public UserNames userNames() {
    return UserNames.of(
        given.values().stream()
            .map(answer ->
                answer instanceof Optional<?> found && found.isPresent() ? found.get() : answer));
  }

  /**
   * Whether every definition that this view has given still holds, as far as the change map has
   * read. Free unless the catalog has changed. Taking a snapshot calls this after catching up with
   * the primary, so a cached plan can be kept with its view and offered again.
   */
  public synchronized boolean isCurrent() {
    Generation latest = catalogs.generation(database().name());
    if (latest == generation) {
      return true;
    }
    if (!latest.database().equals(database())) {
      return false;
    }
    Catalog fresh = new Catalog(catalogs, latest);
    fresh.prefetch(
        given.keySet().stream()
            .filter(question -> question.lookup().equals(RELATION))
            .map(question -> (Integer) question.key())
            .toList());
    for (Map.Entry<Question<?, ?>, Object> answer : given.entrySet()) {
      if (answer.getKey().lookup().scope() == Scope.DEFINITION
          && !fresh.ask(answer.getKey()).equals(answer.getValue())) {
        return false;
      }
    }
    generation = latest;
    return true;
  }

  /** Loads many relations in the round trips of one. */
  private void prefetch(List<Integer> oids) {
    Map<Question<?, ?>, Object> shared = generation.answers(Scope.DEFINITION);
    List<Integer> missing =
        oids.stream().filter(oid -> !shared.containsKey(new Question<>(RELATION, oid))).toList();
    if (missing.size() > 1) {
      for (Relation relation : catalogs.load(database(), RELATIONS, missing)) {
        shared.putIfAbsent(new Question<>(RELATION, relation.oid()), Optional.of(relation));
      }
    }
  }

  private <K, V> V ask(Lookup<K, V> lookup, K key) {
    return ask(new Question<>(lookup, key));
  }

  @SuppressWarnings("unchecked") // A question is only ever stored with its own lookup's answer.
  private <K, V> V ask(Question<K, V> question) {
    Object answer = given.get(question);
    return (V) (answer == null ? learn(question) : answer);
  }

  /**
   * Never beside {@link #isCurrent}, which could miss an answer from the generation that it leaves.
   */
  private synchronized <K, V> Object learn(Question<K, V> question) {
    Map<Question<?, ?>, Object> shared = generation.answers(question.lookup().scope());
    Object answer = shared.get(question);
    if (answer == null) {
      answer = catalogs.load(database(), question.lookup(), question.key());
      shared.put(question, answer);
    }
    return Objects.requireNonNullElse(given.putIfAbsent(question, answer), answer);
  }

  private static <K, V> Lookup<K, V> definition(Lookup.Query<K, V> query) {
    return new Lookup<>(Scope.DEFINITION, query);
  }

  private static <T> T present(Optional<T> answer, String kind, int oid) {
    return answer.orElseThrow(() ->
        new Unsupported("%s %s is not in the committed catalog".formatted(kind, Sql.oid(oid))));
  }

  private static <T> List<T> inSchemas(
      List<T> all, List<String> schemas, Function<T, String> schema) {
    List<T> visible = new ArrayList<>();
    for (String searched : schemas) {
      for (T candidate : all) {
        if (schema.apply(candidate).equals(searched)) {
          visible.add(candidate);
        }
      }
    }
    return visible;
  }
}
