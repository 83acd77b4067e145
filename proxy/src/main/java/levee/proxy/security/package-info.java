/**
 * Riak's security as clients meet it through Levee: TLS, users, and what each may learn. It keeps
 * no client's password.
 */
@NullMarked
package levee.proxy.security;

import org.jspecify.annotations.NullMarked;
