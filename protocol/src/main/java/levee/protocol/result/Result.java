package levee.protocol.result;

import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.Value;

/** A query's answer, whole and in memory. On the wire, one with no rows has no columns either. */
public record Result(List<Column> columns, List<List<Value>> rows) {
  public static final Result EMPTY = new Result(List.of(), List.of());
}
