/**
 * The admin port's HTTP server, and the client that commands reach it with. Other packages add
 * their own routes; this one knows none of them, and may touch only {@code config}.
 */
@NullMarked
package levee.proxy.admin;

import org.jspecify.annotations.NullMarked;
