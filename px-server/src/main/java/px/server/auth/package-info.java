/** Logins: px's host rules, and the password exchange between a client and the primary. */
@NullMarked
package px.server.auth;

import org.jspecify.annotations.NullMarked;
