package levee.proxy.dispatch;

import levee.protocol.schema.TimeRange;
import levee.proxy.config.HostPort;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/** How far one query has come. Its steps write it on their event loop, and any thread may read. */
public final class QueryProgress {
  public enum Stage {
    WAITING,
    SENT_WHOLE,
    SLICING
  }

  /** The slices that have been read, and the rows and the time that they held. */
  public record Slices(long count, long rows, long widthMs) {
    static final Slices NONE = new Slices(0, 0, 0);
  }

  private volatile Stage stage = Stage.WAITING;
  private volatile Slices slices = Slices.NONE;
  private volatile @Nullable Size size;
  private volatile long priceBytes;
  private volatile @Nullable HostPort node;
  private volatile @Nullable QueryProgress followed;

  public void onSized(Size latest) {
    size = latest;
    priceBytes = latest.price().bytes();
  }

  /** The reply has shown what the query really read. */
  public void onRepriced(long bytes) {
    priceBytes = bytes;
  }

  public void onStage(Stage next) {
    stage = next;
  }

  void onSent(HostPort to) {
    node = to;
  }

  public void onSlice(@Nullable TimeRange range, long rows) {
    Slices before = slices;
    long widthMs = range == null ? 0 : range.clamped().widthMs();
    slices = new Slices(before.count() + 1, before.rows() + rows, before.widthMs() + widthMs);
  }

  /** From now on the execution of that query answers this one. It may be this one again. */
  public void follow(QueryProgress other) {
    followed = other;
  }

  /** The progress of the execution that is to answer this query. */
  public QueryProgress ofExecution() {
    QueryProgress other = followed;
    return other == null ? this : other;
  }

  public Stage stage() {
    return stage;
  }

  public Slices slices() {
    return slices;
  }

  public @Nullable Size size() {
    return size;
  }

  /** The best that is known of its price; 0 until it has been sized. */
  public long priceBytes() {
    return priceBytes;
  }

  /** Where its latest request went. */
  public @Nullable HostPort node() {
    return node;
  }
}
