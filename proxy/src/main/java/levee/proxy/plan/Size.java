package levee.proxy.plan;

import levee.model.cost.Price;
import levee.protocol.wire.Encoding;

/**
 * What a scan is expected to cost.
 *
 * @param upstream the encoding in which the node is to be asked
 * @param price in that encoding; the figure that is compared with headroom
 * @param heavy whether that is more than a small query's
 * @param quarantined whether a node was lately lost while it ran this scan
 */
public record Size(
    Prediction prediction, Encoding upstream, Price price, boolean heavy, boolean quarantined) {}
