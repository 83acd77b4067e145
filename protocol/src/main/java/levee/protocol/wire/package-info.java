/**
 * Frames: what a request asks for, and where its reply ends. A frame is a buffer whose readable
 * bytes are a 4-byte length, a message code and a body. Readers never move or retain one.
 */
@NullMarked
package levee.protocol.wire;

import org.jspecify.annotations.NullMarked;
