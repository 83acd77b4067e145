package levee.proxy.cluster;

import com.google.protobuf.ByteString;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Grant;
import levee.model.ledger.Reservation;
import levee.protocol.result.Result;
import levee.protocol.wire.RiakError;

/** Runs Levee's own SELECTs through the same admission as its clients'. */
public final class GatedQueries {
  private final Admission admission;
  private final Sender sender;

  public GatedQueries(Admission admission, Sender sender) {
    this.admission = admission;
    this.sender = sender;
  }

  /**
   * Fails with a {@link DeniedException}, or as {@link Sender#ask} does.
   *
   * @param actualPrice what the query turns out to have cost, given its result
   */
  public CompletableFuture<Result> run(
      ByteString sql, Claim claim, Function<Result, Price> actualPrice) {
    return admission
        .request(claim)
        .thenCompose(
            grant ->
                grant instanceof Grant.Granted granted
                    ? send(sql, granted.reservation(), actualPrice)
                    : CompletableFuture.failedFuture(new DeniedException((Grant.Denied) grant)));
  }

  private CompletableFuture<Result> send(
      ByteString sql, Reservation reservation, Function<Result, Price> actualPrice) {
    return sender
        .ask(reservation.node(), sql)
        .thenApply(
            result -> {
              reservation.settle(actualPrice.apply(result));
              return result;
            })
        .whenComplete(
            (result, failure) -> {
              if (failure != null) {
                reservation.release(ending(Failures.unwrap(failure)));
              }
            });
  }

  private static Ending ending(Throwable failure) {
    if (failure instanceof NodeException lost) {
      return lost.ending();
    }
    return failure instanceof RiakException riak && riak.error().code() == RiakError.TIMEOUT
        ? Ending.ABANDONED
        : Ending.REPLIED;
  }
}
