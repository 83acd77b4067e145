package levee.proxy.admin;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Headroom;
import levee.model.ledger.LedgerSnapshot;
import org.jspecify.annotations.Nullable;

/** The last few minutes of each node's ledger, so that a console opened late has a chart. */
final class LedgerHistory {

  private static final int POINTS = 300;

  /** Headroom is null while unknown, and its age also under a fixed budget. */
  record Point(long atMs, @Nullable Long headroomBytes, long chargedBytes, @Nullable Long ageMs) {}

  private final Admission admission;
  private final LongSupplier clock;
  private final InstantSource wall;
  private final Deque<List<Point>> moments = new ArrayDeque<>();

  LedgerHistory(Admission admission, LongSupplier clock, InstantSource wall) {
    this.admission = admission;
    this.clock = clock;
    this.wall = wall;
  }

  synchronized void sample() {
    if (moments.size() == POINTS) {
      moments.removeFirst();
    }
    moments.add(admission.snapshot().nodes().stream().map(this::point).toList());
  }

  synchronized List<Point> of(int node) {
    return moments.stream()
        .filter(moment -> node < moment.size())
        .map(moment -> moment.get(node))
        .toList();
  }

  Point point(LedgerSnapshot.Node node) {
    long charged = node.reservedBytes() + node.lingeringBytes();
    if (node.headroom() instanceof Headroom.Known sample) {
      long ageMs = TimeUnit.NANOSECONDS.toMillis(clock.getAsLong() - sample.sampledAtNanos());
      return new Point(wall.millis(), sample.bytes(), charged, ageMs);
    }
    Long budget = node.headroom() instanceof Headroom.Fixed fixed ? fixed.bytes() : null;
    return new Point(wall.millis(), budget, charged, null);
  }
}
