package levee.protocol.wire;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.util.List;
import levee.protocol.schema.TimeRange;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.Terms;
import org.jspecify.annotations.Nullable;

/**
 * A query's cover context, which replaces the SQL's bounds on one column. Clients can write their
 * own, so it is read and not trusted; its checksum is left to Riak.
 *
 * @param column the column whose bounds it replaces. Riak only issues contexts for the quantum's,
 *     but obeys one for any column of the partition key, and then scans across series
 * @param node the Erlang node that holds the range
 * @param vnode the hash at which its vnode's part of the ring begins; 0 if it names none
 * @param context the bytes as they came, for asking the query again
 */
public record Cover(
    String column, TimeRange range, @Nullable String node, BigInteger vnode, ByteString context) {
  /** Riak's own are about 150 bytes. */
  private static final int MAX_BYTES = 64 * 1024;

  /** Reads {@code {Sum, {Properties, {Column, Bounds}}}}, or {@code {Sum, Properties}}. */
  static Cover read(ByteString context) {
    if (context.size() > MAX_BYTES) {
      throw new TermException("it is longer than " + MAX_BYTES + " bytes");
    }
    Term body = pair(Terms.fromBinary(context, MAX_BYTES)).get(1);
    if (body instanceof Term.Seq) {
      return of(context, body, property(body, "ts_where_field"), property(body, "ts_where_range"));
    }
    List<Term> parts = pair(body);
    List<Term> where = pair(parts.get(1));
    return of(context, parts.get(0), where.get(0), where.get(1));
  }

  private static Cover of(ByteString context, Term properties, Term column, Term bounds) {
    if (!(column instanceof Term.Binary name)) {
      throw new TermException("it names no column");
    }
    String node = property(properties, "node") instanceof Term.Atom atom ? atom.name() : null;
    BigInteger vnode =
        property(properties, "vnode_hash") instanceof Term.BigInt hash
            ? hash.value()
            : BigInteger.ZERO;
    List<Term> ends = pair(bounds);
    return new Cover(
        name.value().toStringUtf8(),
        range(Bound.of(ends.get(0)), Bound.of(ends.get(1))),
        "undefined".equals(node) ? null : node,
        vnode,
        context);
  }

  private static TimeRange range(Bound start, Bound end) {
    if (start.ms() < end.ms()) {
      long from = start.inclusive() ? start.ms() : start.ms() + 1;
      long to = end.inclusive() ? end.ms() : end.ms() - 1;
      if (from <= to) {
        return new TimeRange(from, to);
      }
    }
    // Riak does not refuse reversed bounds here. It swaps them, past its own limit on quanta.
    return new TimeRange(Math.min(start.ms(), end.ms()), Math.max(start.ms(), end.ms()));
  }

  /** As Erlang's {@code proplists:get_value}: the first entry with the key decides. */
  private static Term property(Term properties, String key) {
    if (!(properties instanceof Term.Seq entries)) {
      throw new TermException("it has no list of properties");
    }
    Term name = new Term.Atom(key);
    for (Term entry : entries.items()) {
      if (entry.equals(name)) {
        return Term.TRUE;
      }
      if (entry instanceof Term.Tuple tuple && tuple.items().indexOf(name) == 0) {
        return tuple.items().size() == 2 ? tuple.items().get(1) : Term.UNDEFINED;
      }
    }
    return Term.UNDEFINED;
  }

  private static List<Term> pair(Term term) {
    if (term instanceof Term.Tuple tuple && tuple.items().size() == 2) {
      return tuple.items();
    }
    throw new TermException("it holds no time range");
  }

  private record Bound(long ms, boolean inclusive) {
    static Bound of(Term term) {
      List<Term> parts = pair(term);
      Term inclusive = parts.get(1);
      if (parts.get(0) instanceof Term.Int ms
          && (inclusive.equals(Term.TRUE) || inclusive.equals(Term.FALSE))) {
        return new Bound(ms.value(), inclusive.equals(Term.TRUE));
      }
      throw new TermException("a bound is not a 64-bit integer with a boolean");
    }
  }
}
