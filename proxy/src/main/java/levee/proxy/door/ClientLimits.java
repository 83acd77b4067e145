package levee.proxy.door;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.netty.util.internal.PlatformDependent;
import java.time.Duration;
import levee.protocol.sql.SqlLimits;
import levee.proxy.config.Bytes;
import levee.proxy.config.Range;

/**
 * The {@code limits} section: what clients may ask of Levee itself.
 *
 * @param pipelined requests of one client that are read ahead; further ones wait in its socket
 * @param bufferedBytes the memory of all requests that did not arrive in one piece
 */
public record ClientLimits(
    @Range(min = "1") int connections,
    @JsonProperty("frame_size") @Bytes @Range(min = "1 byte", max = "1GiB") int frameBytes,
    @JsonProperty("inflated_size") @Bytes @Range(min = "1 byte", max = "1GiB") int inflatedBytes,
    @Range(min = "1", max = "65536") int pipelined,
    @JsonProperty("buffered_size") @Bytes long bufferedBytes,
    @Range(min = "1ms") Duration frameTime,
    @Range(min = "1ms") Duration unreadTime,
    @Bytes @Range(min = "1 byte", max = "1GiB") int sqlSize,
    @Range(min = "1", max = "" + SqlLimits.MOST_NESTING) int sqlNesting,
    @Range(min = "1", max = "" + SqlLimits.MOST_TERMS) int sqlTerms,
    long quanta) {

  public ClientLimits {
    // Replies need direct memory too, and a small heap means little of it.
    bufferedBytes = Math.min(bufferedBytes, PlatformDependent.maxDirectMemory() / 3);
  }

  public SqlLimits sql() {
    return new SqlLimits(sqlSize, sqlNesting, sqlTerms);
  }
}
