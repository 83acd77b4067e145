package levee.protocol.merge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.protocol.result.Heading;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Expr;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.Terms;
import levee.protocol.wire.Cells;

/**
 * Stands in for what a slice cannot ask as it is written. {@code now()} would differ from slice to
 * slice, and becomes a literal. A {@code time()} that a node cannot select becomes its column, and
 * is rounded here.
 */
record SliceColumns(RiakVersion version, TableSchema schema, long nowMs) {
  List<Expr> asked(List<Expr> wanted) {
    return wanted.stream().map(this::asked).toList();
  }

  private Expr asked(Expr wanted) {
    if (wanted instanceof Expr.TimeBucket bucket && isRoundedHere(bucket)) {
      return new Expr.ColumnRef(bucket.column());
    }
    return Exprs.replacingLeaves(
        wanted,
        leaf ->
            Exprs.readsClock(leaf)
                ? new Expr.Literal(Cells.fromTerm(Exprs.evaluate(leaf, now -> new Term.Int(nowMs))))
                : leaf);
  }

  /** Riak groups by the buckets of a SINT64 column, but does not select them. */
  private boolean isRoundedHere(Expr.TimeBucket bucket) {
    return NodeCrashes.mayFailInTime(bucket, schema)
        || schema.columns().get(schema.indexOf(bucket.column())).type() != ColumnType.TIMESTAMP;
  }

  /**
   * Gives {@code merger} the rows and the columns of {@code wanted}, from those that were asked.
   */
  Merger restoring(List<Expr> wanted, List<Column> columns, Merger merger) {
    if (asked(wanted).equals(wanted)) {
      return merger;
    }
    Map<Integer, Long> widthsMs = new HashMap<>();
    int cell = 0;
    for (Expr expr : wanted) {
      if (expr instanceof Expr.TimeBucket bucket && isRoundedHere(bucket)) {
        widthsMs.put(cell, bucket.widthMs());
      }
      cell += expr instanceof Expr.AllColumns ? schema.columns().size() : 1;
    }
    return new Restored(version, Heading.of(columns), widthsMs, merger);
  }

  /**
   * @param widthsMs of the buckets, by the place of their cell
   */
  private record Restored(
      RiakVersion version, Heading heading, Map<Integer, Long> widthsMs, Merger merger)
      implements Merger {
    @Override
    public void onRow(Heading asked, TermReader row) {
      if (asked.types().size() != heading.types().size()) {
        throw new TermException("a slice has other columns than it was asked for");
      }
      merger.onRow(heading, widthsMs.isEmpty() ? row : rounded(row));
    }

    private TermReader rounded(TermReader row) {
      List<Term> cells = new ArrayList<>(((Term.Tuple) row.term()).items());
      widthsMs.forEach(
          (cell, widthMs) ->
              cells.set(cell, Numbers.bucket(cells.get(cell), new Term.Int(widthMs))));
      return Terms.row(version, cells);
    }

    @Override
    public void endSlice() {
      merger.endSlice();
    }

    @Override
    public boolean satisfied() {
      return merger.satisfied();
    }

    @Override
    public long rowsMatched() {
      return merger.rowsMatched();
    }

    @Override
    public void finish() {
      merger.finish();
    }
  }
}
