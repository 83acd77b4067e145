/**
 * From a query to its verdict: read, appraise, admit. It sends nothing for the client, and its
 * futures complete on any thread.
 */
@NullMarked
package levee.proxy.guard;

import org.jspecify.annotations.NullMarked;
