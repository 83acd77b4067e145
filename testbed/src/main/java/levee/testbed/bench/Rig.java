package levee.testbed.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.LeveeProcess;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.jspecify.annotations.Nullable;

/** A node with the benchmarks' table, a backend that answers from memory, and Levees before it. */
final class Rig implements AutoCloseable {
  /**
   * Levee's defaults but for its cap on queries at a node, which 256 connections would pass. The
   * backend has no such cap, and no memory to run out of.
   */
  private static final Map<String, String> UNCAPPED =
      Map.of("LEVEE_ADMISSION_WAITING_PLACES", "300");

  private final @Nullable StandIn standIn;
  private final @Nullable MemoryBackend backend;
  private final InetSocketAddress address;
  private final RiakConnection node;
  private final boolean trustCounts;
  private final @Nullable Login login;

  /** With a real node, the load goes to the node itself. */
  Rig(
      @Nullable InetSocketAddress realNode,
      @Nullable Login login,
      int longRows,
      boolean trustCounts)
      throws IOException {
    this.trustCounts = trustCounts;
    this.login = login;
    if (realNode == null) {
      standIn = new StandIn(new StandInSettings(StandInSettings.Limits.RAISED, 0, 1));
      standIn.setHeadroom(1L << 50);
      node = new RiakConnection(standIn.address());
      backend = new MemoryBackend(standIn.address());
      address = backend.address();
    } else {
      standIn = null;
      backend = null;
      node = login == null ? new RiakConnection(realNode) : login.connect(realNode);
      address = realNode;
    }
    Gauges.load(node, longRows);
  }

  InetSocketAddress address() {
    return address;
  }

  Load newLoad() {
    return new Load(login);
  }

  Scripts scripts() {
    return new Scripts(node, backend == null ? call -> {} : backend::learn);
  }

  /** Starts a Levee that knows nothing, and returns when it is ready. */
  LeveeProcess start() throws IOException, InterruptedException {
    return start(trustCounts);
  }

  /**
   * For large replies. One that comes from memory faster than its rows could be scanned would show
   * Levee that its probes do not work, so there it trusts its counts.
   */
  LeveeProcess startForLarge(String... moreFlags) throws IOException, InterruptedException {
    return start(trustCounts || backend != null, moreFlags);
  }

  private LeveeProcess start(boolean trusting, String... moreFlags)
      throws IOException, InterruptedException {
    List<String> flags = new ArrayList<>(List.of("--budget", backend == null ? "4GB" : "1TB"));
    flags.addAll(List.of(moreFlags));
    flags.addAll(login == null ? List.of() : login.flags());
    Map<String, String> settings = new HashMap<>(backend == null ? Map.of() : UNCAPPED);
    settings.put("LEVEE_ROWS_TRUST_COUNTS", String.valueOf(trusting));
    LeveeProcess levee = LeveeProcess.launch(address, flags, settings);
    levee.awaitReady();
    return levee;
  }

  @Override
  public void close() throws IOException {
    node.close();
    if (backend != null) {
      backend.close();
    }
    if (standIn != null) {
      standIn.close();
    }
  }
}
