package levee.proxy.plan;

import java.util.OptionalLong;
import levee.model.ledger.Grant;
import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/** What the nodes have room for. Only a query that does not simply run has it looked at. */
public interface Capacity {
  /** Headroom less charges, on the node that has most; empty if unknown. */
  OptionalLong availableBytes();

  /** What would keep a query of this size from being sent now, if anything. */
  Grant.@Nullable Denied obstacle(Size size);

  /** A start of the scan's range that would fit a node at rest, if there is one. */
  @Nullable TimeRange fittingRange(Size size);
}
