package levee.proxy.dispatch;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.function.Function;
import java.util.function.Supplier;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.model.ledger.Claim;
import levee.model.ledger.Footprint;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.ReplySummary;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT that is ready to be sent: a client's, a slice of one, a probe or a calibration's.
 *
 * @param frame gives the request, for the connection to release
 * @param scan what is quarantined if the node is lost: for a slice, the client's whole scan
 * @param bound the most that it can take
 * @param usage what the query turns out to have cost, given a reply that is no error
 */
public record PricedQuery(
    Supplier<ByteBuf> frame,
    Scan scan,
    Price price,
    Price bound,
    Claim.Turn turn,
    Footprint footprint,
    Function<ReplySummary, Usage> usage) {

  /**
   * What a query cost.
   *
   * @param workload null unless the reply shows all that the node did, so that its peak can teach
   */
  public record Usage(Price price, @Nullable Workload workload) {}

  /** One of Levee's own statements. */
  public static Supplier<ByteBuf> frameOf(Encoding encoding, ByteString sql) {
    return () -> QueryFrames.query(ByteBufAllocator.DEFAULT, encoding, sql);
  }
}
