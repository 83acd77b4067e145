/** What an experiment runs and watches: Levee, Prometheus and the node under test. */
@NullMarked
package levee.testbed.process;

import org.jspecify.annotations.NullMarked;
