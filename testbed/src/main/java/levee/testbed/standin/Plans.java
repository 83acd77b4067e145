package levee.testbed.standin;

import static levee.protocol.schema.ColumnType.BOOLEAN;
import static levee.protocol.schema.ColumnType.SINT64;
import static levee.protocol.schema.ColumnType.VARCHAR;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.zip.Adler32;
import levee.protocol.pb.Riak;
import levee.protocol.result.Result;
import levee.protocol.schema.Column;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Scan;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.Terms;
import levee.protocol.wire.Cover;
import levee.protocol.wire.RiakError;
import levee.testbed.standin.store.Rejection;

/** A scan cut into its subqueries, as EXPLAIN and coverage plans show it. */
final class Plans {
  static final String NODE = "standin@127.0.0.1";
  static final int MAX_SPAN = Quantum.STOCK_MAX_SPAN;

  /** Its ring has 8 vnodes. */
  private static final int RING_BITS = 3;

  private static final List<Column> EXPLAIN_COLUMNS =
      List.of(
          new Column("Subquery", SINT64),
          new Column("Coverage Plan", VARCHAR),
          new Column("Range Scan Start Key", VARCHAR),
          new Column("Is Start Inclusive?", BOOLEAN),
          new Column("Range Scan End Key", VARCHAR),
          new Column("Is End Inclusive?", BOOLEAN),
          new Column("Filter", VARCHAR));

  /** The end is exclusive, except that of a single millisecond, which is how Riak shows one. */
  private record Subquery(long startMs, long endMs) {}

  private Plans() {}

  static long span(Scan scan) {
    Quantum quantum = scan.schema().quantum();
    TimeRange range = scan.range();
    return quantum == null || range == null ? 0 : quantum.span(range);
  }

  static Result explain(Scan scan) {
    Quantum quantum = scan.schema().quantum();
    var filter = new StringJoiner(" AND ");
    scan.filters().forEach(condition -> filter.add(text(condition)));
    var rows = new ArrayList<List<Value>>();
    for (Subquery part : subqueries(scan)) {
      boolean swapped = quantum != null && quantum.descending();
      rows.add(
          List.of(
              new Value.Int(rows.size() + 1L),
              Value.text(NODE + "/0"),
              key(scan, swapped ? part.endMs() : part.startMs()),
              new Value.Bool(false),
              key(scan, swapped ? part.startMs() : part.endMs()),
              new Value.Bool(false),
              Value.text(filter.toString())));
    }
    return new Result(EXPLAIN_COLUMNS, rows);
  }

  static Riak.TsCoverageResp coverage(Scan scan, InetSocketAddress address) {
    Quantum quantum = scan.schema().quantum();
    if (quantum == null) {
      throw new Rejection(RiakError.BAD_QUERY, "Failed to compile query: no quantum");
    }
    if (span(scan) >= MAX_SPAN) {
      throw new Rejection(
          RiakError.BAD_QUERY,
          "Failed to compile query: {too_many_subqueries," + span(scan) + "," + MAX_SPAN + "}");
    }
    Riak.TsCoverageResp.Builder plan = Riak.TsCoverageResp.newBuilder();
    String column = quantum.column();
    for (Subquery part : subqueries(scan)) {
      boolean instant = part.startMs() == part.endMs();
      String description =
          "%s / %s >= %s and %s < %s"
              .formatted(scan.schema().name(), column, part.startMs(), column, part.endMs());
      plan.addEntries(
          Riak.TsCoverageEntry.newBuilder()
              .setIp(ByteString.copyFromUtf8(address.getAddress().getHostAddress()))
              .setPort(address.getPort())
              .setCoverContext(context(column, part, instant))
              .setRange(
                  Riak.TsRange.newBuilder()
                      .setFieldName(ByteString.copyFromUtf8(column))
                      .setLowerBound(part.startMs())
                      .setLowerBoundInclusive(true)
                      .setUpperBound(part.endMs())
                      .setUpperBoundInclusive(instant)
                      .setDesc(ByteString.copyFromUtf8(description))));
    }
    return plan.build();
  }

  private static ByteString context(String column, Subquery part, boolean endInclusive) {
    Term body =
        Term.tuple(
            Term.list(
                Term.tuple(new Term.Atom("vnode_hash"), vnodeHash(part)),
                Term.tuple(new Term.Atom("node"), new Term.Atom(NODE))),
            Term.tuple(
                Term.binary(column),
                Term.tuple(
                    Term.tuple(new Term.Int(part.startMs()), Term.TRUE),
                    Term.tuple(new Term.Int(part.endMs()), Term.bool(endInclusive)))));
    return Terms.toBinary(Term.tuple(checksum(body), body));
  }

  private static Term vnodeHash(Subquery part) {
    int vnode = new SplittableRandom(part.startMs()).nextInt(1 << RING_BITS);
    return vnode == 0
        ? new Term.Int(0)
        : new Term.BigInt(BigInteger.valueOf(vnode).shiftLeft(160 - RING_BITS));
  }

  static void verify(Cover cover) {
    List<Term> parts = ((Term.Tuple) Terms.fromBinary(cover.context(), 0)).items();
    if (!parts.get(0).equals(checksum(parts.get(1)))) {
      throw new Rejection(RiakError.SUBMIT, "Query coverage context fails checksum");
    }
  }

  private static Term checksum(Term body) {
    var adler = new Adler32();
    adler.update(Terms.toBinary(body).asReadOnlyByteBuffer());
    return new Term.Int(adler.getValue());
  }

  private static List<Subquery> subqueries(Scan scan) {
    Quantum quantum = scan.schema().quantum();
    TimeRange range = scan.range();
    if (quantum == null || range == null) {
      return List.of(new Subquery(0, 0));
    }
    if (range.fromMs() == range.toMs()) {
      return List.of(new Subquery(range.fromMs(), range.toMs()));
    }
    var parts = new ArrayList<Subquery>();
    for (long startMs = range.fromMs(); parts.size() < scan.quanta(); ) {
      long endMs = Math.min(quantum.startMs(startMs) + quantum.widthMs() - 1, range.toMs()) + 1;
      parts.add(new Subquery(startMs, endMs));
      startMs = endMs;
    }
    return parts;
  }

  private static Value key(Scan scan, long timeMs) {
    var key = new StringJoiner(", ");
    for (int i = 0; i < scan.series().size(); i++) {
      key.add(scan.schema().seriesColumns().get(i).name() + " = " + text(scan.series().get(i)));
    }
    Quantum quantum = scan.schema().quantum();
    if (quantum != null) {
      key.add(quantum.column() + " = " + timeMs);
    }
    return Value.text(key.toString());
  }

  private static String text(Condition condition) {
    if (condition instanceof Condition.And and) {
      return "(" + text(and.left()) + " AND " + text(and.right()) + ")";
    } else if (condition instanceof Condition.Or or) {
      return "(" + text(or.left()) + " OR " + text(or.right()) + ")";
    } else if (condition instanceof Condition.Comparison c) {
      return "(" + c.column() + " " + c.operator().symbol() + " " + text(c.value()) + ")";
    }
    throw new IllegalArgumentException("EXPLAIN cannot show a null test");
  }

  private static String text(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return "'" + bytes.value().toStringUtf8() + "'";
    } else if (value instanceof Value.Int integer) {
      return Long.toString(integer.value());
    } else if (value instanceof Value.Real real) {
      return Double.toString(real.value());
    }
    return value instanceof Value.BigInt big
        ? big.value().toString()
        : Boolean.toString(((Value.Bool) value).value());
  }
}
