package levee.proxy.admin;

import java.time.Duration;
import java.util.OptionalDouble;
import levee.proxy.dispatch.PeakMeasurement;

/**
 * What one step took. CPU and network are the machines' own, summed over the nodes, and are empty
 * if Prometheus does not have them.
 */
record CalibrationResult(
    PeakMeasurement peak,
    Duration elapsed,
    OptionalDouble cpuSeconds,
    OptionalDouble networkBytes) {}
