package levee.testbed.standin.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import levee.protocol.result.Result;
import levee.protocol.schema.Column;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.sql.SortKey;

/** A SELECT that has been run: its result, and what was read for it. */
public record Selection(Result result, Tally matched, long scannedRows, long scannedBytes) {
  public static Selection run(Scan scan, Table table, long nowMs) {
    var matched = new Tally(scan);
    var selectList = new SelectList(scan, nowMs);
    Shape shape = scan.shape();
    var rows = new ArrayList<List<Value>>();
    Map<List<Value>, SelectList.Group> groups = new LinkedHashMap<>();
    Consumer<List<Value>> sink =
        switch (shape.kind()) {
          case ROWS, ORDER_STATISTICS -> row -> rows.add(selectList.project(row));
          case AGGREGATE -> groups.computeIfAbsent(List.of(), all -> selectList.newGroup())::add;
          case GROUPS ->
              row ->
                  groups
                      .computeIfAbsent(selectList.groupKey(row), key -> selectList.newGroup())
                      .add(row);
        };
    List<byte[]> scanned = table.scan(scan.series(), scan.range());
    Predicate<byte[]> filter = Filters.of(scan);
    long scannedBytes = 0;
    for (byte[] packed : scanned) {
      scannedBytes += packed.length;
      if (filter.test(packed)) {
        List<Value> row = PackedRows.unpack(packed);
        sink.accept(row);
        matched.add(row);
      }
    }
    groups.values().forEach(group -> rows.add(group.result()));
    Result result =
        shape.kind() == Shape.Kind.ORDER_STATISTICS
            ? Percentiles.of(scan, rows)
            : new Result(shape.columns(), window(rows, scan));
    return new Selection(result, matched, scanned.size(), scannedBytes);
  }

  public long returnedBytes() {
    long bytes = 0;
    for (List<Value> row : result.rows()) {
      for (Value cell : row) {
        bytes += Values.width(cell);
      }
    }
    return bytes;
  }

  private static List<List<Value>> window(List<List<Value>> rows, Scan scan) {
    Shape shape = scan.shape();
    if (scan.version() == RiakVersion.TS_3_0 && shape.offset() > rows.size()) {
      throw Rejection.ofBufferCrash();
    }
    shape.orderBy().stream()
        .map(key -> order(key, shape))
        .reduce(Comparator::thenComparing)
        .ifPresent(rows::sort);
    long limit = Math.max(0, shape.limit().orElse(Long.MAX_VALUE));
    return rows.stream().skip(shape.offset()).limit(limit).toList();
  }

  private static Comparator<List<Value>> order(SortKey key, Shape shape) {
    int cell = shape.columns().stream().map(Column::name).toList().indexOf(key.column());
    // Riak places NULL as asked, and then reverses it along with everything else.
    boolean nullsFirst = key.nullsFirst() != key.descending();
    return (first, second) -> {
      Value a = first.get(cell);
      Value b = second.get(cell);
      if (a instanceof Value.Null || b instanceof Value.Null) {
        int nullsLast = Boolean.compare(a instanceof Value.Null, b instanceof Value.Null);
        return nullsFirst ? -nullsLast : nullsLast;
      }
      return key.descending() ? Values.compareDescending(a, b) : Values.compare(a, b);
    };
  }
}
