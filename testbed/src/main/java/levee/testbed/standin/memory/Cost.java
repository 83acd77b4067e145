package levee.testbed.standin.memory;

/** The rise in resident memory that a query causes on a rested node, and how long it works. */
public record Cost(long peakBytes, long workNanos) {}
