package levee.model.ledger;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a claim would meet at this moment.
 *
 * @param node where it would run, or the node that comes nearest
 * @param availableBytes that node's headroom less charges; empty if unknown
 * @param obstacle null if it would be granted at once; with a {@linkplain Reason#temporary
 *     temporary} reason it would wait
 */
public record Preview(int node, OptionalLong availableBytes, Grant.@Nullable Denied obstacle) {}
