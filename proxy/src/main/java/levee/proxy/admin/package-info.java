/**
 * The admin port: its HTTP server, the console, and the routes that explain, survey and calibrate.
 */
@NullMarked
package levee.proxy.admin;

import org.jspecify.annotations.NullMarked;
