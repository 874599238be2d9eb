package px.server.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.net.HostAndPort;

/** A host and a TCP port. An IPv6 host has no brackets. */
public record Address(String host, int port) {
  /** Reads {@code host}, {@code host:port} or {@code [::1]:port}. */
  public static Address parse(String text, int defaultPort) {
    try {
      HostAndPort parsed = HostAndPort.fromString(text.strip());
      checkArgument(CharMatcher.whitespace().matchesNoneOf(parsed.getHost()));
      return new Address(parsed.getHost(), parsed.getPortOrDefault(defaultPort));
    } catch (IllegalArgumentException e) {
      throw new ConfigException("invalid host or port number; write host:port", e);
    }
  }

  @Override
  public String toString() {
    return HostAndPort.fromParts(host, port).toString();
  }
}
