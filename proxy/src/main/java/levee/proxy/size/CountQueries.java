package levee.proxy.size;

import com.google.protobuf.ByteString;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import levee.model.cost.Price;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.cluster.RiakException;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.cluster.WholeReply;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;

/** The way by which counts reach Riak. */
@FunctionalInterface
public interface CountQueries {
  /**
   * Fails with a {@link CountDeniedException}, a {@link RiakException} or an IOException.
   *
   * @param scan the rows that the statement reads
   * @param actualPrice what the count turns out to have cost, given its result
   */
  CompletableFuture<Result> run(
      ByteString sql, Scan scan, Price price, Caller caller, Function<Result, Price> actualPrice);

  /** Counts are shared and outlive their caller, so they run as the service account. */
  static CountQueries through(Dispatcher dispatcher, ServiceAccount account) {
    return (sql, scan, price, caller, actualPrice) -> {
      WholeReply reply = new WholeReply();
      PricedQuery count =
          new PricedQuery(
              PricedQuery.frameOf(Encoding.TTB, sql),
              scan,
              price,
              PricedQuery.footprintOf(scan, true),
              summary ->
                  new PricedQuery.Usage(
                      actualPrice.apply(Results.read(reply.frame(summary))), null));
      Caller service =
          Caller.service(account, caller.address())
              .ranked(caller.priority(), caller.threshold())
              .until(caller.deadlineNanos());
      return dispatcher.send(count, service, reply).thenApply(dispatch -> result(dispatch, reply));
    };
  }

  private static Result result(Dispatch dispatch, WholeReply reply) {
    if (dispatch instanceof Dispatch.Replied replied) {
      return Results.read(reply.frame(replied.summary()));
    }
    if (dispatch instanceof Dispatch.Quarantined) {
      throw new RefusedException(
          RefusalReason.SUSPECT, "a node was lost while it counted these rows");
    }
    throw new CompletionException(
        dispatch instanceof Dispatch.Lost lost
            ? lost.failure()
            : new CountDeniedException(((Dispatch.Denied) dispatch).denial()));
  }
}
