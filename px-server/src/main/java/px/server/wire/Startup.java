package px.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.impossibl.postgres.utils.ByteBufs;
import java.util.LinkedHashMap;
import java.util.Map;
import px.catalog.SqlError;
import px.catalog.SqlState;

/** The packets that can open a connection. */
public sealed interface Startup {
  int MAX_LENGTH = 10_000;
  int CANCEL_CODE = 80_877_102;
  int TLS_CODE = 80_877_103;
  int GSS_CODE = 80_877_104;

  /** Asks whether the server speaks TLS. */
  record TlsRequest() implements Startup {
    public Messages write() {
      return new Messages().untyped(body -> body.writeInt(TLS_CODE));
    }
  }

  /** Asks whether the server speaks GSSAPI encryption. */
  record GssRequest() implements Startup {}

  /** Cancels the running statement of the session whose BackendKeyData had {@code key} for body. */
  @SuppressWarnings("ArrayRecordComponent")
  record Cancel(byte[] key) implements Startup {
    public Messages write() {
      return new Messages().untyped(body -> body.writeInt(CANCEL_CODE).writeBytes(key));
    }
  }

  /** Begins a session. The primary negotiates the minor version. */
  record Login(int version, Map<String, String> parameters) implements Startup {
    /** PostgreSQL cuts longer names short, so host rules would judge another name than it uses. */
    private static final int MAX_NAME_BYTES = 63;

    public String user() {
      return parameters.getOrDefault("user", "");
    }

    public String database() {
      String database = parameters.getOrDefault("database", "");
      return database.isEmpty() ? user() : database;
    }

    /** Whether it speaks the replication protocol, be it logical or physical. */
    public boolean replication() {
      return !parameters
          .getOrDefault("replication", "0")
          .matches("(?i)f|fa|fal|fals|false|no?|off?|0");
    }

    public boolean physicalReplication() {
      return replication() && !"database".equals(parameters.get("replication"));
    }

    public Messages write() {
      return new Messages()
          .untyped(body -> {
            body.writeInt(version);
            parameters.forEach((name, value) -> {
              ByteBufs.writeCString(body, name, UTF_8);
              ByteBufs.writeCString(body, value, UTF_8);
            });
            body.writeByte(0);
          });
    }

    private static Login read(int version, Fields fields) {
      if (version >>> 16 != 3) {
        throw new SqlError(
            SqlState.FEATURE_NOT_SUPPORTED,
            "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2"
                .formatted(version >>> 16, version & 0xffff));
      }
      var parameters = new LinkedHashMap<String, String>();
      for (String name = fields.string(UTF_8); !name.isEmpty(); name = fields.string(UTF_8)) {
        parameters.put(name, fields.string(UTF_8));
      }
      fields.end();
      var login = new Login(version, parameters);
      if (login.user().isEmpty()) {
        throw new SqlError(
            SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
            "no PostgreSQL user name specified in startup packet");
      }
      checkLength(login.user());
      checkLength(login.database());
      return login;
    }

    private static void checkLength(String name) {
      if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
        throw new SqlError(
            SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
            "name \"%s\" is longer than %d bytes".formatted(name, MAX_NAME_BYTES));
      }
    }
  }

  static Startup read(Frame packet) {
    Fields fields = packet.fields();
    int code = fields.int32();
    return switch (code) {
      case TLS_CODE -> new TlsRequest();
      case GSS_CODE -> new GssRequest();
      case CANCEL_CODE -> new Cancel(fields.rest());
      default -> Login.read(code, fields);
    };
  }
}
