package levee.protocol.merge;

import java.util.ArrayList;
import java.util.List;
import levee.protocol.result.Heading;
import levee.protocol.schema.Column;
import levee.protocol.sql.Expr;
import levee.protocol.sql.RowFilter;
import levee.protocol.sql.Scan;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.Terms;
import levee.protocol.wire.Cells;
import org.jspecify.annotations.Nullable;

/**
 * Filters the rows of slices that were asked for without the scan's filters, and computes from
 * those that pass what another merger takes. The node could not compute it: a filter may be there
 * to keep out the rows on which that fails.
 */
final class FilteredRows implements Merger {
  private final Scan scan;
  private final List<String> fetched;
  private final RowFilter filter;
  private final List<Expr> computed;
  private final Heading heading;
  private final Term now;
  private final Merger merger;
  private long passed;

  /** The rest of the slice's reply must still be read. */
  private @Nullable MergeException failure;

  FilteredRows(Scan scan, List<Expr> computed, long nowMs, Merger merger) {
    List<Column> columns = columnsToFetch(scan);
    this.scan = scan;
    this.fetched = columns.stream().map(Column::name).toList();
    this.filter = new RowFilter(scan, columns);
    this.computed = computed;
    this.heading = Heading.of(scan.shape().columns());
    this.now = new Term.Int(nowMs);
    this.merger = merger;
  }

  /** Those that the scan's filters, select list and grouping read. */
  static List<Column> columnsToFetch(Scan scan) {
    List<Expr> exprs = new ArrayList<>(Exprs.spelledOut(scan.select().columns(), scan.schema()));
    exprs.addAll(scan.shape().groupBy());
    return scan.schema().columns().stream()
        .filter(
            column ->
                RowFilter.tests(scan, column.name())
                    || exprs.stream().anyMatch(expr -> Exprs.reads(expr, column.name())))
        .toList();
  }

  @Override
  public void onRow(Heading asked, TermReader reader) {
    List<Term> row = ((Term.Tuple) reader.term()).items();
    if (row.size() != fetched.size()) {
      throw new TermException("a slice has other columns than it was asked for");
    }
    if (!filter.passes(cell -> Cells.fromTerm(row.get(cell)))) {
      return;
    }
    passed++;
    List<Term> cells = new ArrayList<>(computed.size());
    try {
      computed.forEach(expr -> cells.add(Exprs.evaluate(expr, leaf -> valueOf(leaf, row))));
    } catch (MergeException e) {
      failure = e;
    }
    if (failure == null) {
      merger.onRow(heading, Terms.row(scan.version(), cells));
    }
  }

  private Term valueOf(Expr leaf, List<Term> row) {
    if (leaf instanceof Expr.ColumnRef column) {
      return row.get(fetched.indexOf(column.name()));
    }
    if (leaf instanceof Expr.TimeBucket bucket) {
      return Numbers.bucket(
          row.get(fetched.indexOf(bucket.column())), new Term.Int(bucket.widthMs()));
    }
    // All that is left is the star of COUNT(*), for which any value will do.
    return leaf instanceof Expr.Now ? now : Term.TRUE;
  }

  @Override
  public void endSlice() {
    if (failure != null) {
      throw failure;
    }
    merger.endSlice();
  }

  @Override
  public boolean satisfied() {
    return merger.satisfied();
  }

  @Override
  public long rowsMatched() {
    return passed;
  }

  @Override
  public void finish() {
    merger.finish();
  }
}
