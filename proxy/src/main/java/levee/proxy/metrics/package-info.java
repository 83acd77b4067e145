/**
 * Levee's own metrics, in Prometheus's text format. The only package that touches the Prometheus
 * client library; it depends on nothing else in Levee.
 */
@NullMarked
package levee.proxy.metrics;

import org.jspecify.annotations.NullMarked;
