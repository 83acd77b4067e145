package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import levee.proxy.door.BufferBudget;
import levee.proxy.plan.Refusal;

/** What a client sent, in the order that it must be answered. */
sealed interface Inbound {
  /** A whole request, with its length. Whoever holds it last releases it. */
  record Frame(ByteBuf bytes, BufferBudget budget, long chargedBytes) implements Inbound {
    void release() {
      bytes.release();
      budget.giveBack(chargedBytes);
    }
  }

  /** A request that was passed over. The requests after it can still be read. */
  record Skipped(Refusal refusal, int code) implements Inbound {}

  /** Bytes after which no frame can be found, so the connection ends. */
  record Fatal(Refusal refusal) implements Inbound {}

  /** A frame of length zero, which Riak answers by closing the connection. */
  record Empty() implements Inbound {}
}
