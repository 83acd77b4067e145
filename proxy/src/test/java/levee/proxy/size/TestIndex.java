package levee.proxy.size;

import levee.model.density.DensityIndex;
import levee.model.density.Series;
import levee.protocol.sql.Scan;
import levee.proxy.metrics.Metrics;

/** Lets other packages' tests find a series under the key and definition that the server uses. */
public final class TestIndex {
  private TestIndex() {}

  public static Series seriesOf(DensityIndex index, Scan scan) {
    return new IndexedTables(index, new Metrics()).series(scan);
  }
}
