package levee.proxy.execute;

import levee.protocol.schema.RiakVersion;
import org.jspecify.annotations.Nullable;

/**
 * Which nodes may be sent a request that is relayed.
 *
 * @param version the only one whose nodes may, or null if any may
 * @param statement set if a node must also have room for it
 */
public record Destination(@Nullable RiakVersion version, @Nullable LongStatement statement) {
  public static final Destination ANY_NODE = new Destination(null, null);
}
