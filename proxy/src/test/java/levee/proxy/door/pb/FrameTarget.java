package levee.proxy.door.pb;

import com.google.protobuf.ByteString;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;

/** Takes a client's bytes. However they are cut, the frames are the same and nothing is kept. */
public final class FrameTarget {
  private static final ClientLimits LIMITS =
      new ClientLimits(
          1, 20_000, 1, 1, 1_000_000, Duration.ofMinutes(1), Duration.ofMinutes(1), 1, 1, 1, 1);

  private FrameTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    int step = 1 + Math.floorMod(Arrays.hashCode(input), 300);
    List<Object> whole = read(input, Math.max(1, input.length));
    List<Object> cut = read(input, step);
    if (!whole.equals(cut)) {
      throw new AssertionError("cuts every " + step + " bytes change the frames");
    }
  }

  private static List<Object> read(byte[] input, int step) {
    var allocator = new UnpooledByteBufAllocator(true, true);
    var budget = new BufferBudget(LIMITS.bufferedBytes());
    var channel = new EmbeddedChannel();
    channel.config().setAllocator(allocator);
    List<Object> seen = new ArrayList<>();
    var reader =
        new FrameReader(
            channel,
            LIMITS,
            budget,
            inbound -> {
              if (inbound instanceof Inbound.Frame frame) {
                seen.add(ByteString.copyFrom(frame.bytes().nioBuffer()));
                frame.release();
              } else {
                seen.add(inbound.getClass());
              }
            });
    for (int at = 0; at < input.length; at += step) {
      int length = Math.min(step, input.length - at);
      reader.read(allocator.heapBuffer(length).writeBytes(input, at, length), true);
    }
    reader.close();
    long keptBytes = allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory();
    if (keptBytes != 0 || budget.usedBytes() != 0 || channel.runScheduledPendingTasks() != -1) {
      throw new AssertionError("a closed reader still holds memory or a timer");
    }
    return seen;
  }
}
