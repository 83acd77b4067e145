package levee.proxy.query;

import levee.model.cost.Price;
import levee.model.ledger.Ending;
import levee.model.ledger.Reservation;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.NodeException;
import levee.proxy.dispatch.PeakWatcher;

/**
 * An admitted query's reservation, and the way back for what its reply teaches. Its holder calls
 * exactly one of {@link #onReply}, {@link #onLost} and {@link #onDropped}.
 */
public final class Ticket {
  private final Origin origin;
  private final Appraisal appraisal;
  private final Reservation reservation;
  private final Lessons lessons;
  private final PeakWatcher.Run run;

  Ticket(Origin origin, Appraisal appraisal, Reservation reservation, Lessons lessons) {
    this.origin = origin;
    this.appraisal = appraisal;
    this.reservation = reservation;
    this.lessons = lessons;
    this.run = lessons.started(appraisal);
  }

  public int node() {
    return reservation.node();
  }

  /** The encoding in which the query was priced, and so must be sent. */
  public Encoding upstream() {
    return appraisal.upstream();
  }

  /** Whether the query is too large to count as small. */
  public boolean isHeavy() {
    return lessons.isHeavy(appraisal);
  }

  public Scan scan() {
    return appraisal.scan();
  }

  /**
   * Riak builds a reply whole before it sends a byte, so its worker is free by now, however slowly
   * the client reads the rest.
   */
  public void onLargeReplyBegun() {
    reservation.release(Ending.REPLIED);
  }

  public void onReply(ReplySummary summary) {
    if (summary.error() != null) {
      reservation.release(summary.timedOut() ? Ending.ABANDONED : Ending.REPLIED);
      run.ended(null);
      return;
    }
    Price actual = appraisal.price();
    try {
      actual = lessons.replied(origin, appraisal, summary, run);
    } finally {
      reservation.settle(actual);
    }
  }

  /** Returns whether the query may have been the cause, and so must not be tried again. */
  public boolean onLost(NodeException failure) {
    reservation.release(failure.ending());
    run.ended(null);
    return failure.kind() != NodeException.Kind.UNSENT && lessons.lost(appraisal);
  }

  /** The query was never sent, or its large reply was not read to the end. */
  public void onDropped() {
    reservation.release(Ending.UNSENT);
    run.ended(null);
  }
}
