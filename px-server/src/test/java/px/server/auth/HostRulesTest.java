package px.server.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.catalog.SqlError;
import px.server.auth.HostRules.Method;
import px.server.config.ConfigException;
import px.server.wire.Startup.Login;

class HostRulesTest {
  private static final String FILE =
      """
      # TYPE  DATABASE  USER  ADDRESS  METHOD
      local   all       all            peer
      host    all       mallory  all   reject   # first match wins
      hostssl shop,"all", sales  ann,"Bob B"  10.1.0.0/16  scram-sha-256
      HOST    sameuser  all   10.2.0.0 255.255.0.0 \\
              MD5
      host    all       all   10.3.0.0/16   trust
      host    all       all   127.0.0.1/32  trust
      hostnossl all     all   fd00::/8      password
      """;

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          ann,     shop,  10.1.2.3,  true,  SCRAM_SHA_256
          Bob B,   all,   10.1.2.3,  true,  SCRAM_SHA_256
          ann,     sales, 10.1.2.3,  true,  SCRAM_SHA_256
          ann,     other, 10.1.2.3,  true,
          ann,     shop,  10.1.2.3,  false,
          ann,     ann,   10.2.9.9,  false, MD5
          ann,     shop,  10.2.9.9,  false,
          ann,     shop,  10.3.0.1,  false, PASSWORD
          ann,     shop,  127.0.0.1, false, TRUST
          mallory, shop,  127.0.0.1, false,
          ann,     shop,  fd12::1,   false, PASSWORD
          ann,     shop,  fd12::1,   true,
          """)
  void firstMatchingRuleDecidesAndRemoteClientsNeedAPassword(
      String user, String database, String address, boolean tls, Method expected) {
    var login = new Login(0, Map.of("user", user, "database", database));
    for (String text : new String[] {FILE, "\uFEFF" + FILE.replace("\n", "\r\n")}) {
      HostRules rules = HostRules.parse("hba.conf", text);
      if (expected == null) {
        assertThatThrownBy(() -> rules.admit(login, InetAddresses.forString(address), tls))
            .isInstanceOf(SqlError.class)
            .hasMessageContaining(address);
      } else {
        assertThat(rules.admit(login, InetAddresses.forString(address), tls)).isEqualTo(expected);
      }
    }
  }

  @Test
  void withoutAFileOnlyLoopbackComesIn() {
    var login = new Login(0, Map.of("user", "ann"));
    assertThat(HostRules.LOOPBACK.admit(login, InetAddresses.forString("::1"), false))
        .isEqualTo(Method.TRUST);
    assertThatThrownBy(
            () -> HostRules.LOOPBACK.admit(login, InetAddresses.forString("10.0.0.1"), true))
        .hasMessageContaining("no entry in px's host rules");
  }

  @Test
  void allDoesNotCoverPhysicalReplication() {
    var login = new Login(0, Map.of("user", "ann", "replication", "true"));
    assertThatThrownBy(() ->
            HostRules.parse("", FILE).admit(login, InetAddresses.forString("127.0.0.1"), false))
        .hasMessageContaining("no entry");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hots all all all md5                    | invalid connection type "hots"
          host all all 10.0.0.0/8                 | end of line before authentication method
          host all all 10.0.0.0/33 md5            | invalid mask
          host all all 10.0.0.0 255.0.255.0 md5   | invalid mask
          host all all db.example.com md5         | invalid address "db.example.com"
          host all +admins all md5                | "+admins" is not supported
          host all all all ident                  | invalid authentication method "ident"
          hostssl all all all md5 clientcert=verify-ca | option "clientcert=verify-ca" is not supported
          """)
  void mistakeNamesFileLineAndCause(String line, String cause) {
    assertThatThrownBy(() -> HostRules.parse("hba.conf", "# rules\n" + line))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("hba.conf, line 2: ")
        .hasMessageContaining(cause);
  }
}
