package levee.proxy.size;

import com.google.protobuf.ByteString;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.protocol.result.Result;
import levee.proxy.cluster.GatedQueries;

/** The way to Riak, through admission. */
@FunctionalInterface
public interface CountQueries {
  /** As {@link GatedQueries#run}. */
  CompletableFuture<Result> run(ByteString sql, Claim claim, Function<Result, Price> actualPrice);
}
