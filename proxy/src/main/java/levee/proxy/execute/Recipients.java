package levee.proxy.execute;

import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import levee.protocol.result.ReplyFormat;
import levee.protocol.wire.ReplySummary;
import org.jspecify.annotations.Nullable;

/** Those who get the answer of one {@link Execution}. It is used on that execution's event loop. */
interface Recipients {
  /** Whether anyone may still be reading. */
  boolean isOpen();

  /** Whose share of the spool the answer takes. */
  InetAddress address();

  /**
   * Lets nobody else join. Call it before each request whose rows can enter the answer is sent, or
   * a later query could miss a write that was acknowledged before it arrived.
   */
  Form fix();

  /** Takes over the whole reply, which is in the format that {@link #fix} gave. */
  CompletableFuture<ReplySummary> deliver(SpooledReply reply);

  /**
   * How the answer is to be made.
   *
   * @param onlySink to which a node's bytes may be relayed; null if there are several recipients
   */
  record Form(ReplyFormat format, @Nullable ResultSink onlySink) {}
}
