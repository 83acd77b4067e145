package levee.proxy.learn;

import java.time.Duration;
import java.util.OptionalDouble;

/**
 * What one rung took. CPU and network are the machines' own, summed over the nodes, and are empty
 * if Prometheus does not have them.
 */
record Trial(
    Sighting sighting, Duration elapsed, OptionalDouble cpuSeconds, OptionalDouble networkBytes) {}
