package px.server.auth;

import java.util.Optional;

/** Reads what the primary stores of a role's password. */
@FunctionalInterface
public interface Verifiers {
  /**
   * The role's {@code rolpassword}; nothing if it has none, may not log in or has expired. It may
   * block, and throws if the primary cannot be asked.
   */
  Optional<String> of(String role);
}
