/**
 * Erlang's term-to-binary format, as the OTP R16 inside Riak TS reads and writes it. Knows nothing
 * of Riak's messages.
 */
@NullMarked
package levee.protocol.ttb;

import org.jspecify.annotations.NullMarked;
