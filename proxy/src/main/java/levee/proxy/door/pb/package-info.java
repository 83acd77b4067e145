/**
 * Riak's protocol buffers port: framing, login, passing requests on, and rendering replies and
 * refusals, one for each request and in order. Statements go to {@code query}.
 */
@NullMarked
package levee.proxy.door.pb;

import org.jspecify.annotations.NullMarked;
