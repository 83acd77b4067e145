/** The demo: one workload on two simulated nodes, one of them behind Levee. */
@NullMarked
package levee.testbed.demo;

import org.jspecify.annotations.NullMarked;
