package levee.model.ledger;

import java.util.concurrent.CompletableFuture;

/**
 * A claim in the queue. Within a priority, the lowest round goes first, then the first to arrive.
 */
record Waiter(Claim claim, long round, long arrival, CompletableFuture<Grant> answer) {}
