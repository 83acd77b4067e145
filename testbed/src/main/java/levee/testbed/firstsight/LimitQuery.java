package levee.testbed.firstsight;

import java.util.Comparator;
import java.util.List;
import levee.protocol.schema.Value;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;

/** A dashboard's queries. Sent directly, they would stall a real node for minutes. */
enum LimitQuery {
  LATEST_ROW("the latest row", "ORDER BY time DESC LIMIT 1"),
  PAGE("a page", "ORDER BY time LIMIT 100 OFFSET 1000"),
  TOP_TEN("a top ten", "ORDER BY level DESC LIMIT 10");

  private final String title;
  private final String clauses;

  LimitQuery(String title, String clauses) {
    this.title = title;
    this.clauses = clauses;
  }

  String title() {
    return title;
  }

  String sql(GeneratedSeries series) {
    return series.select("*", series.span()) + " " + clauses;
  }

  List<List<Value>> answer(GeneratedSeries series) {
    List<List<Value>> rows = series.rows(series.span());
    return switch (this) {
      case LATEST_ROW -> rows.subList(rows.size() - 1, rows.size());
      case PAGE -> rows.subList(1000, 1100);
      case TOP_TEN ->
          rows.stream()
              .sorted(Comparator.comparingDouble(GeneratedTable::level).reversed())
              .limit(10)
              .toList();
    };
  }
}
