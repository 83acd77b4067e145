package levee.proxy.size;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.model.cost.Price;
import levee.model.cost.ScanRate;
import levee.model.ledger.Claim;
import levee.model.ledger.Footprint;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.cluster.Connector;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/** Sends a statement that matches no rows, and times it. */
final class ProbeSender {
  private final QuerySizer sizer;
  private final ScanRate rate;
  private final Dispatcher dispatcher;
  private final Connector connector;
  private final LongSupplier clock;
  private final Metrics.Counter sent;

  ProbeSender(
      QuerySizer sizer,
      ScanRate rate,
      Dispatcher dispatcher,
      Connector connector,
      LongSupplier clock,
      Metrics metrics) {
    this.sizer = sizer;
    this.rate = rate;
    this.dispatcher = dispatcher;
    this.connector = connector;
    this.clock = clock;
    this.sent = metrics.counter("levee_probes_total", "Probes sent to nodes.");
  }

  /**
   * Completes on the caller's event loop.
   *
   * @param leastBytes the least price to wait for room for
   * @param timeout how long after it was sent it is {@linkplain Probe.Overdue overdue}
   */
  CompletableFuture<Probe> send(
      ByteString sql,
      Scan scan,
      Caller caller,
      Claim.Turn turn,
      long leastBytes,
      Duration timeout) {
    Price cost = sizer.emptyPrice(scan, sql.size());
    Price price =
        new Price(Math.max(leastBytes, cost.bytes()), cost.otherNodeBytes(), cost.workNanos(), 0);
    var timing = new Timing(sql, caller.loop(), timeout);
    var query =
        new PricedQuery(
            timing,
            scan,
            price,
            price,
            turn == Claim.Turn.BY_PRICE ? Claim.Turn.PROBE : turn,
            Footprint.UNKNOWN,
            reply -> new PricedQuery.Usage(cost, null));
    var unused =
        dispatcher.send(query, caller, (chunk, flow) -> chunk.release()).whenComplete(timing::end);
    return timing.result;
  }

  /** The clock starts when a connection takes the frame, so that opening one does not count. */
  private final class Timing implements Supplier<ByteBuf> {
    final CompletableFuture<Probe> result = new CompletableFuture<>();
    private final ByteString sql;
    private final EventLoop loop;
    private final Duration timeout;
    private long startNanos;
    private @Nullable Future<?> timer;

    Timing(ByteString sql, EventLoop loop, Duration timeout) {
      this.sql = sql;
      this.loop = loop;
      this.timeout = timeout;
    }

    @Override
    public ByteBuf get() {
      sent.increment();
      timer =
          loop.schedule(
              () -> result.complete(new Probe.Overdue(timeout)), timeout.toNanos(), NANOSECONDS);
      startNanos = clock.getAsLong();
      return PricedQuery.frameOf(Encoding.TTB, sql).get();
    }

    void end(@Nullable Dispatch dispatch, @Nullable Throwable failure) {
      if (timer != null) {
        timer.cancel(false);
      }
      if (dispatch == null) {
        result.completeExceptionally(Objects.requireNonNull(failure));
      } else if (dispatch instanceof Dispatch.Replied replied
          && replied.summary().error() == null) {
        long nanos = replied.sentNanos() + replied.tookNanos() - startNanos;
        long networkNanos = connector.networkNanos(replied.node());
        // A probe that beats the fastest ping shows that the network has changed.
        long nodeNanos = nanos > networkNanos ? nanos - networkNanos : nanos;
        rate.onProbe(nodeNanos);
        result.complete(new Probe.Timed(Duration.ofNanos(nodeNanos)));
      } else {
        result.complete(new Probe.Failed(dispatch));
      }
    }
  }
}
