/**
 * The program: its commands, its settings, and the wiring of every other package. Nothing uses it.
 */
@NullMarked
package levee.proxy.app;

import org.jspecify.annotations.NullMarked;
