package levee.testbed.standin;

import java.net.InetSocketAddress;
import java.time.Duration;
import levee.protocol.schema.RiakVersion;
import levee.testbed.process.Addresses;

/**
 * How a stand-in behaves.
 *
 * @param workScale multiplies the time that queries take, and nothing else. Even at 0 they take the
 *     time to parse a long statement and to pass over their rows
 * @param seed of the noise in its memory
 */
public record StandInSettings(
    InetSocketAddress address,
    InetSocketAddress httpAddress,
    InetSocketAddress metricsAddress,
    Limits limits,
    double workScale,
    long seed,
    RiakVersion version) {

  /** Riak's {@code max_returned_data_size} and {@code timeout}. */
  public record Limits(long maxReturnedBytes, Duration timeout) {
    public static final Limits STOCK = new Limits(10_000_000, Duration.ofSeconds(10));
    public static final Limits RAISED = new Limits(100_000_000_000L, Duration.ofMinutes(2));
  }

  public StandInSettings {
    if (!Double.isFinite(workScale) || workScale < 0) {
      throw new IllegalArgumentException("the work scale must be 0 or more");
    }
  }

  /** A 1.5.2 on free loopback ports. */
  public StandInSettings(Limits limits, double workScale, long seed) {
    this(
        Addresses.loopback(0),
        Addresses.loopback(0),
        Addresses.loopback(0),
        limits,
        workScale,
        seed,
        RiakVersion.TS_1_5);
  }

  public StandInSettings withVersion(RiakVersion other) {
    return new StandInSettings(
        address, httpAddress, metricsAddress, limits, workScale, seed, other);
  }
}
