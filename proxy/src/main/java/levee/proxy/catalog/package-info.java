/**
 * What Levee must ask the cluster before it can read a query: schemas and the default time zone.
 */
@NullMarked
package levee.proxy.catalog;

import org.jspecify.annotations.NullMarked;
