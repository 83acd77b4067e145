package levee.testbed.process;

import java.io.IOException;
import java.net.InetSocketAddress;

/** A node under test, real or simulated, on a machine whose memory the experiment chooses. */
public interface TestNode extends AutoCloseable {
  /** Where Riak's protocol is served. It stays the same across restarts. */
  InetSocketAddress address();

  /** Where node_exporter's metrics are served. Available memory is the cap less resident memory. */
  InetSocketAddress metricsAddress();

  boolean simulated();

  long residentBytes();

  /** The highest resident memory since {@link #resetPeak}. */
  long peakBytes();

  /** Starts a new peak, and returns the resident memory that it starts from. */
  long resetPeak();

  long capBytes();

  /** Moves the cap to this much above the memory that is resident now. */
  void setHeadroom(long bytes);

  /** How often resident memory has passed the cap. */
  int crashes();

  boolean alive();

  /** Stops the node if it runs, starts it with its data, and returns once it serves. */
  void restart() throws IOException, InterruptedException;

  /** Returns once the memory of finished queries has stopped falling. */
  void settle() throws InterruptedException;

  @Override
  void close();
}
