/** The composition root: it reads the settings, wires every part, and stops them in order. */
@NullMarked
package levee.proxy.server;

import org.jspecify.annotations.NullMarked;
