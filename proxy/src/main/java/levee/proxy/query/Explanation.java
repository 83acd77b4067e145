package levee.proxy.query;

import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.Size;
import levee.proxy.size.KeyValues;
import org.jspecify.annotations.Nullable;

/**
 * A decision and its grounds, as the API gives them. What does not apply is null.
 *
 * @param series each series column's value; bytes that are not UTF-8 are {@code {"hex": ...}}
 * @param basis what {@code rows} and {@code bytes} rest on
 * @param bytes the figure that is compared with headroom, margin included
 * @param availableBytes what it is compared with: for {@code too_large}, the headroom at rest
 * @param sentAs the encoding in which the node would be asked
 * @param verdict admit, wait, slice or refuse. The last also covers what Riak itself would reject
 */
public record Explanation(
    @Nullable String table,
    Map<String, Object> series,
    @Nullable BigInteger fromMs,
    @Nullable BigInteger toMs,
    @Nullable Long quanta,
    @Nullable Long rows,
    @Nullable String basis,
    @Nullable Long bytes,
    @Nullable Long availableBytes,
    @Nullable String sentAs,
    String verdict,
    String reason,
    @Nullable String message) {

  static Explanation of(Plan plan, Encoding upstream, OptionalLong availableBytes) {
    Size size = plan.size();
    Scan scan = size.scan();
    Refusal refusal = null;
    String verdict = "admit";
    if (plan instanceof Plan.Sliced sliced) {
      refusal = sliced.cause();
      verdict = "slice";
    } else if (plan instanceof Plan.Refuse refuse) {
      refusal = refuse.refusal();
      verdict = "refuse";
    }
    if (refusal == null && mayNotFit(size, availableBytes)) {
      refusal =
          Refusal.of(
              RefusalReason.COUNTING,
              "the estimate does not fit, but the range is not all counted. Levee would read it in"
                  + " slices, which would show whether it is too large.");
      verdict = "wait";
    }
    if (refusal != null
        && (refusal.reason() == RefusalReason.MEMORY_BUSY
            || refusal.reason() == RefusalReason.WORKERS_BUSY)) {
      verdict = "wait";
    }
    // The answer must not differ from its own message, whose figures are of another moment.
    Refusal.Figures figures = refusal == null ? null : refusal.figures();
    if (figures == null) {
      figures =
          new Refusal.Figures(null, availableBytes.isPresent() ? availableBytes.getAsLong() : null);
    }
    return new Explanation(
        scan.schema().name(),
        series(scan),
        scan.exactFromMs(),
        scan.exactToMs(),
        scan.quanta(),
        size.rows().estimate(),
        size.rows().basis().name().toLowerCase(Locale.ROOT),
        Objects.requireNonNullElse(figures.predictedBytes(), size.price().bytes()),
        figures.availableBytes(),
        upstream == Encoding.TTB ? "ttb" : "pb",
        verdict,
        refusal == null ? "fits" : refusal.reason().label(),
        refusal == null ? null : refusal.text());
  }

  private static boolean mayNotFit(Size size, OptionalLong availableBytes) {
    return size.heavy()
        && size.rows().basis() != Size.Basis.COUNTED
        && size.price().bytes() > availableBytes.orElse(Long.MAX_VALUE);
  }

  static Explanation ofRejected(Refusal refusal) {
    return unscanned(refusal.table(), "refuse", refusal.reason().label(), refusal.text());
  }

  static Explanation ofRelayed() {
    return unscanned(null, "admit", "not_a_select", "it scans nothing; Riak answers this");
  }

  private static Explanation unscanned(
      @Nullable String table, String verdict, String reason, String message) {
    return new Explanation(
        table, Map.of(), null, null, null, null, null, null, null, null, verdict, reason, message);
  }

  private static Map<String, Object> series(Scan scan) {
    Map<String, Object> series = new LinkedHashMap<>();
    for (int i = 0; i < scan.series().size(); i++) {
      series.put(
          scan.schema().seriesColumns().get(i).name(), KeyValues.plain(scan.series().get(i)));
    }
    return series;
  }
}
