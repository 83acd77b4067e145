/** The {@code levee} command: arguments in, plain lines and an exit code out. */
@NullMarked
package levee.proxy.cli;

import org.jspecify.annotations.NullMarked;
