package px.server.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Ascii;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.server.wire.Encodings;
import px.server.wire.Fields;

/**
 * What px knows of a client's backend from the messages that have passed. It changes when the
 * backend replies, never when the client asks. The event loop owns it, and lends it to a turn.
 */
public final class SessionState {
  /** The transaction status: that of ReadyForQuery, followed through the command tags since. */
  public enum Status {
    IDLE,
    IN_BLOCK,
    FAILED,
    /**
     * After COMMIT or ROLLBACK, whose tags do not tell whether a block is still open; or in a block
     * that no BEGIN opened.
     */
    UNCERTAIN
  }

  /** What one session may have px remember. Statements past it stay on the primary. */
  private static final long MEMORY_BUDGET = 16 << 20;

  private static final int ENTRY_BYTES = 200;
  private static final Set<String> LITERAL_SETTINGS =
      Set.of("TimeZone", "DateStyle", "IntervalStyle", "standard_conforming_strings");
  private static final Pattern DEALLOCATE =
      Pattern.compile("(?i)\\s*deallocate\\s+(?:prepare\\s+)?(?:\"([^\"]+)\"|(\\w+))[\\s;]*");

  final Names<Statement> statements =
      new Names<>(statement -> this.remembered -= weight(statement));
  final Names<Portal> portals = new Names<>(this::closed);

  private final String user;
  private final String database;
  private final Map<String, String> reported = new ConcurrentHashMap<>();
  private volatile Optional<Charset> exactCharset = Optional.empty();
  private boolean backslashEscapes;
  private Status status = Status.IDLE;
  private boolean ranStatement;
  private boolean implicitBlock;
  private int savepoints;
  private long transactionNumber;
  private int literalRules;
  private int pid;
  private long remembered;

  SessionState(String user, String database) {
    this.user = user;
    this.database = database;
  }

  public String user() {
    return user;
  }

  public String database() {
    return database;
  }

  /** The backend's process id. */
  public int pid() {
    return pid;
  }

  public Status status() {
    return status;
  }

  /** Whether an abort would cost the client nothing: no block is open, and nothing has run. */
  public boolean nothingToLose() {
    return status == Status.IDLE && !ranStatement;
  }

  /** A statement of the client's has run in the current transaction. */
  public void ranStatement() {
    ranStatement = true;
  }

  /** Whether a savepoint may be open. */
  public boolean inSavepoint() {
    return savepoints > 0;
  }

  /** A number that changes whenever the transaction may have ended. */
  public long transactionNumber() {
    return transactionNumber;
  }

  /** A number that changes with the settings under which literals are read. */
  public int literalRules() {
    return literalRules;
  }

  /** A value that the backend has sent in ParameterStatus. */
  public String reported(String name) {
    return reported.getOrDefault(name, "");
  }

  /** The connection's character set, if px can convert it. */
  public Optional<Charset> exactCharset() {
    return exactCharset;
  }

  /** A character set in which the client's text at least survives a round trip. */
  public Charset charset() {
    return exactCharset.orElse(ISO_8859_1);
  }

  public boolean backslashEscapes() {
    return backslashEscapes;
  }

  public @Nullable Statement statement(String name) {
    return statements.actual(name);
  }

  public List<Portal> portals() {
    return portals.all();
  }

  void setPid(int backendPid) {
    pid = backendPid;
  }

  void parameterStatus(Fields message) {
    String name = message.string(ISO_8859_1);
    reported.put(name, message.string(charset()));
    literalRules += LITERAL_SETTINGS.contains(name) ? 1 : 0;
    exactCharset = Encodings.of(reported("client_encoding"), reported("server_encoding"));
    backslashEscapes = reported("standard_conforming_strings").equals("off");
  }

  void ready(byte indicator) {
    // From 18 on, a Query that follows Execute without Sync leaves their implicit transaction open.
    // That is reported as a block, but allows no savepoint.
    implicitBlock = indicator == 'T' && (implicitBlock || status == Status.IDLE);
    Status open = implicitBlock ? Status.UNCERTAIN : Status.IN_BLOCK;
    status = indicator == 'I' ? Status.IDLE : indicator == 'T' ? open : Status.FAILED;
    ranStatement = false;
    if (status == Status.IDLE) {
      endTransaction();
    }
  }

  private void endTransaction() {
    portals.clear();
    savepoints = 0;
    transactionNumber++;
  }

  /** Applies a command tag. {@code statement} is the text that earned it, if that is known. */
  void completed(String tag, @Nullable Statement statement) {
    switch (tag) {
      case "BEGIN", "START TRANSACTION" -> {
        status = Status.IN_BLOCK;
        implicitBlock = false;
      }
      case "SAVEPOINT" -> savepoints++;
      case "RELEASE" -> savepoints--; // It may have released more, so this errs on the high side.
      case "COMMIT", "PREPARE TRANSACTION" -> {
        status = Status.UNCERTAIN;
        endTransaction();
      }
      case "ROLLBACK" -> {
        status = Status.UNCERTAIN;
        transactionNumber++;
      }
      case "CLOSE CURSOR ALL" -> portals.clear();
      case "DEALLOCATE ALL", "DISCARD ALL" -> {
        Statement unnamed = statements.actual("");
        statements.clear();
        if (unnamed != null) {
          prepared("", unnamed);
        }
      }
      case "DEALLOCATE" -> {
        Matcher name =
            DEALLOCATE.matcher(statement == null ? "" : new String(statement.text(), ISO_8859_1));
        if (name.matches()) {
          statements.remove(
              name.group(1) != null ? name.group(1) : Ascii.toLowerCase(name.group(2)));
        }
      }
      default -> {}
    }
  }

  boolean hasRoom() {
    return remembered < MEMORY_BUDGET;
  }

  void prepared(String name, Statement statement) {
    remembered += weight(statement);
    statements.confirm(name, statement);
  }

  @SuppressWarnings("ReferenceEquality")
  void bound(Portal portal) {
    if (statements.actual(portal.statementName()) == portal.statement()) {
      remembered += weight(portal);
      portals.confirm(portal.name(), portal);
    } else {
      // The Parse that Bind counted on has failed, and an older statement has the name.
      portals.abandon(portal.name(), portal);
      portals.remove(portal.name());
    }
  }

  private void closed(Portal portal) {
    remembered -= weight(portal);
    portal.close();
  }

  private static long weight(Statement statement) {
    return ENTRY_BYTES + statement.text().length + 16L * statement.declaredTypes().size();
  }

  private static long weight(Portal portal) {
    long bytes = weight(portal.statement());
    for (byte[] value : portal.arguments().values()) {
      bytes += value == null ? 4 : 16 + value.length;
    }
    return bytes;
  }
}
