package levee.proxy.plan;

import java.util.OptionalLong;
import levee.model.cost.Price;
import levee.model.ledger.Grant;
import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/** What the nodes have room for. */
public interface Capacity {
  /** The highest price that any node could admit when it is at rest. */
  long ceilingBytes();

  /** Headroom less charges, on the node that has most; empty if unknown. */
  OptionalLong availableBytes();

  /** What would keep a query of this price from being sent now, if anything. */
  Grant.@Nullable Denied obstacle(Price price);

  /**
   * A part of the scan's range that has been counted and would fit a node at rest, if there is one.
   */
  @Nullable TimeRange fittingRange(Size size);
}
