package levee.protocol.merge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyFormat;
import levee.protocol.result.ReplyWriter;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.ttb.Tag;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermReader;
import levee.protocol.wire.Encoding;

/**
 * MEDIAN, MODE and the percentiles, from slices of their one column. NULLs are left out, and with
 * no value left each is NULL.
 */
final class OrderStatistics implements Merger {
  private final List<Expr.OrderStatistic> wanted;
  private final List<Column> columns;
  private final Column column;
  private final MergeMemory memory;
  private final ReplyWriter out;
  private final SortedLongs values = new SortedLongs();
  private long rowsMatched;

  OrderStatistics(Scan scan, long maxHeldBytes, ReplyWriter out) {
    this.wanted = scan.select().columns().stream().map(Expr.OrderStatistic.class::cast).toList();
    this.columns = scan.shape().columns();
    this.column = columnOf(scan);
    this.memory = new MergeMemory(maxHeldBytes, "sorted values");
    this.out = out;
  }

  static Column columnOf(Scan scan) {
    String name = ((Expr.OrderStatistic) scan.select().columns().get(0)).column();
    return scan.schema().columns().get(scan.schema().indexOf(name));
  }

  @Override
  public void onRow(Heading heading, TermReader row) {
    rowsMatched++;
    row.tuple();
    if (row.peek() != Tag.NIL) {
      memory.hold(Long.BYTES);
      values.add(
          column.type() == ColumnType.DOUBLE
              ? inNumericOrder(Double.doubleToLongBits(row.real()))
              : row.integer());
    }
  }

  /** Makes a double's bits sort as the double does. It is its own inverse. */
  private static long inNumericOrder(long bits) {
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  private Term term(long held) {
    return column.type() == ColumnType.DOUBLE
        ? new Term.Real(Double.longBitsToDouble(inNumericOrder(held)))
        : new Term.Int(held);
  }

  @Override
  public boolean satisfied() {
    return false;
  }

  @Override
  public long rowsMatched() {
    return rowsMatched;
  }

  /**
   * Riak names the result after its column. In TTB it describes only the first of several cells,
   * and sends the integer on which a PERCENTILE_CONT falls as it is. Protobuf can carry neither,
   * and JSON not the first, so there Riak crashes and Levee puts them right.
   */
  @Override
  public void finish() {
    var pass = new Pass();
    values.forEachAscending(pass);
    boolean protobuf = isIn(Encoding.PROTOBUF);
    List<Term> cells = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      Term value = values.size() == 0 ? Term.NIL : pass.answer(wanted.get(i));
      boolean mistyped = value instanceof Term.Int && columns.get(i).type() == ColumnType.DOUBLE;
      cells.add(protobuf && mistyped ? new Term.Real(Numbers.real(value)) : value);
    }
    out.add(Heading.of(isIn(Encoding.TTB) ? columns.subList(0, 1) : columns), cells);
  }

  private boolean isIn(Encoding encoding) {
    return out.format() instanceof ReplyFormat.Frame frame && frame.encoding() == encoding;
  }

  /** Counted from 0. MEDIAN is a PERCENTILE_DISC, and so the lower of two middle values. */
  private double rank(Expr.OrderStatistic statistic) {
    double fraction = statistic.statistic() == Expr.Statistic.MEDIAN ? 0.5 : statistic.fraction();
    return fraction * (double) (values.size() - 1);
  }

  /** Takes the values in ascending order, and keeps the mode and those at the wanted ranks. */
  private final class Pass implements LongConsumer {
    private final NavigableSet<Long> ranksAhead = new TreeSet<>();
    private final Map<Long, Term> byRank = new HashMap<>();
    private long rank;
    private Term mode = Term.NIL;
    private long modeCount;
    private Term repeated = Term.NIL;
    private long repeats;

    Pass() {
      for (Expr.OrderStatistic statistic : wanted) {
        ranksAhead.add((long) rank(statistic));
        ranksAhead.add((long) Math.ceil(rank(statistic)));
      }
    }

    /**
     * Of equally frequent values the least is the mode. Riak weighs a value only when it meets a
     * greater one, so the greatest is the mode only if there is no other.
     */
    @Override
    public void accept(long held) {
      Term value = term(held);
      if (!ranksAhead.isEmpty() && ranksAhead.first() == rank) {
        byRank.put(ranksAhead.pollFirst(), value);
      }
      if (rank++ == 0) {
        mode = value;
        repeated = value;
      } else if (Numbers.compare(value, repeated) != 0) {
        if (repeats > modeCount) {
          mode = repeated;
          modeCount = repeats;
        }
        repeated = value;
        repeats = 0;
      }
      repeats++;
    }

    Term answer(Expr.OrderStatistic statistic) {
      double exact = rank(statistic);
      return switch (statistic.statistic()) {
        case MODE -> mode;
        case MEDIAN, PERCENTILE_DISC -> at(exact);
        case PERCENTILE_CONT -> interpolated(exact);
      };
    }

    private Term interpolated(double exact) {
      double below = Math.floor(exact);
      double above = Math.ceil(exact);
      return below == above
          ? at(exact)
          : Numbers.finite(
              (above - exact) * Numbers.real(at(below))
                  + (exact - below) * Numbers.real(at(above)));
    }

    private Term at(double exact) {
      return Objects.requireNonNull(byRank.get((long) exact));
    }
  }
}
