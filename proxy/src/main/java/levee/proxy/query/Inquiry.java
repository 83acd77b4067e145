package levee.proxy.query;

import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Grant;
import levee.protocol.wire.Request;
import levee.proxy.cluster.Access;
import org.jspecify.annotations.Nullable;

/** One client's query on its way to a verdict. */
public final class Inquiry {
  private final Request.Query query;
  private final InetAddress client;
  private final Access access;
  private final int preferredNode;
  private volatile boolean withdrawn;
  private volatile @Nullable CompletableFuture<Grant> queued;

  public Inquiry(Request.Query query, InetAddress client, Access access, int preferredNode) {
    this.query = query;
    this.client = client;
    this.access = access;
    this.preferredNode = preferredNode;
  }

  /**
   * Gives up the query's place in the queue, now or when it gets one, which fails its verdict. A
   * verdict that was already on its way still arrives, and its ticket must be returned.
   */
  public void withdraw() {
    withdrawn = true;
    CompletableFuture<Grant> place = queued;
    if (place != null) {
      place.cancel(false);
    }
  }

  Request.Query query() {
    return query;
  }

  InetAddress client() {
    return client;
  }

  Origin origin() {
    return new Origin(client, query.sql());
  }

  Access access() {
    return access;
  }

  int preferredNode() {
    return preferredNode;
  }

  CompletableFuture<Grant> waitFor(CompletableFuture<Grant> grant) {
    queued = grant;
    if (withdrawn) {
      grant.cancel(false);
    }
    return grant;
  }
}
