package levee.protocol.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Comparison;
import levee.protocol.sql.Condition.Operator;
import org.jspecify.annotations.Nullable;

/**
 * The keys between which Riak TS 3.0 scans. It appends the values of filters on the local key's
 * further columns to them, and in doing so takes in time bounds that the statement leaves out.
 */
final class ExtendedKeys {
  /**
   * A value that is appended to a key.
   *
   * @param binding whether every row must pass the filter that it comes from
   */
  private record Part(KeyColumn key, Operator operator, Value value, boolean binding) {}

  private final TableSchema schema;
  private final int partitionKeySize;
  private final Map<String, Part> lastOfColumn = new HashMap<>();
  private final List<Part> start = new ArrayList<>();
  private final List<Part> end = new ArrayList<>();

  private ExtendedKeys(TableSchema schema) {
    this.schema = schema;
    this.partitionKeySize = schema.seriesColumns().size() + (schema.quantum() == null ? 0 : 1);
  }

  /** From the filters in Riak's order, none of which is an AND. */
  static ExtendedKeys of(List<Condition> filters, TableSchema schema) {
    ExtendedKeys keys = new ExtendedKeys(schema);
    if (!keys.furtherColumns().isEmpty()
        && filters.stream().allMatch(filter -> keys.collect(filter, true))) {
      keys.extend(keys.start, true);
      keys.extend(keys.end, false);
    }
    return keys;
  }

  /** Whether the lower time bound is scanned, even if it is written with {@code >}. */
  boolean includesStart() {
    return start.stream().anyMatch(part -> part.operator().holds(0));
  }

  /** Whether the upper time bound is scanned, even if it is written with {@code <}. */
  boolean includesEnd() {
    return !end.isEmpty();
  }

  /**
   * Filters for the rows at the range's two ends that the keys leave out and the statement's own
   * filters do not. There are such rows if time descends, for which Riak swaps the keys whole, and
   * if a value comes from one side of an OR.
   */
  List<Condition> asFilters(@Nullable TimeRange range) {
    boolean swapped = schema.localKey().get(partitionKeySize - 1).descending();
    List<Condition> filters = new ArrayList<>(2);
    add(filters, within(start, !swapped), range == null ? 0 : range.fromMs());
    add(filters, within(end, swapped), range == null ? 0 : range.toMs());
    return filters;
  }

  private void add(List<Condition> filters, @Nullable Condition within, long atMs) {
    Quantum quantum = schema.quantum();
    if (within != null && quantum == null) {
      filters.add(within);
    } else if (within != null && quantum != null && atMs > 0) {
      Condition elsewhere =
          new Comparison(quantum.column(), Operator.NOT_EQUAL, new Value.Int(atMs));
      filters.add(new Condition.Or(elsewhere, within));
    }
  }

  private List<KeyColumn> furtherColumns() {
    return schema.localKey().subList(partitionKeySize, schema.localKey().size());
  }

  /** False if Riak gives up, as it does at an OR. It overlooks one whose sides are both ANDs. */
  private boolean collect(Condition condition, boolean binding) {
    if (Conditions.isPair(condition)) {
      Condition left = Conditions.left(condition);
      Condition right = Conditions.right(condition);
      return (condition instanceof Condition.And
              || (Conditions.isPair(left) && Conditions.isPair(right)))
          && collect(left, false)
          && collect(right, false);
    }
    for (KeyColumn key : furtherColumns()) {
      String name = key.column().name();
      if (condition instanceof Comparison c
          && c.column().equals(name)
          && c.operator() != Operator.NOT_EQUAL) {
        lastOfColumn.put(name, new Part(key, c.operator(), c.value(), binding));
      } else if (condition.equals(new Condition.NullTest(name, true))) {
        lastOfColumn.put(name, new Part(key, Operator.EQUAL, Value.NULL, false));
      }
    }
    return true;
  }

  private void extend(List<Part> parts, boolean isStart) {
    for (KeyColumn key : furtherColumns()) {
      Part part = lastOfColumn.get(key.column().name());
      if (part == null || part.operator().holds(isStart == key.descending() ? 1 : -1)) {
        return;
      }
      parts.add(part);
    }
  }

  /**
   * What a row must meet to be stored at the parts or to one side of them. Null if every row that
   * passes the filters does, or if SQL cannot say it, having no order for strings and booleans.
   */
  private static @Nullable Condition within(List<Part> parts, boolean after) {
    Condition rest = null;
    for (int i = parts.size() - 1; i >= 0; i--) {
      rest = within(parts.get(i), after, rest);
    }
    return rest;
  }

  private static @Nullable Condition within(Part part, boolean after, @Nullable Condition rest) {
    ColumnType type = part.key().column().type();
    if (part.value() instanceof Value.Null) {
      // NULL is stored after numbers and booleans, and before strings.
      boolean isString = type == ColumnType.VARCHAR || type == ColumnType.BLOB;
      return after == isString
          ? null
          : SqlWriter.contradiction(part.key().column(), SqlWriter.anyValue(type));
    }
    boolean greater = after != part.key().descending();
    if (part.binding() && !part.operator().holds(greater ? -1 : 1)) {
      if (part.operator() == Operator.EQUAL) {
        return rest;
      }
      if (rest == null || !part.operator().holds(0)) {
        return null;
      }
    }
    if (!ShapeReader.isNumber(type) && type != ColumnType.TIMESTAMP) {
      return null;
    }
    String name = part.key().column().name();
    Condition reaches =
        new Comparison(
            name, greater ? Operator.GREATER_OR_EQUAL : Operator.LESS_OR_EQUAL, part.value());
    Condition differs = new Comparison(name, Operator.NOT_EQUAL, part.value());
    return rest == null ? reaches : new Condition.And(reaches, new Condition.Or(differs, rest));
  }
}
