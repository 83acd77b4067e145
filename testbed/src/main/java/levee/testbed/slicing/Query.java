package levee.testbed.slicing;

import java.util.function.Predicate;
import levee.protocol.wire.Encoding;
import levee.testbed.client.Reply;

/** A statement, the rows that it reads, and the check of its answer. */
record Query(Encoding encoding, String sql, int rows, Predicate<Reply> isRight) {
  /** The same in TTB. Only its rows are counted, since decoding would take CPU from the node. */
  Query countedInTtb() {
    return new Query(Encoding.TTB, sql, rows, answer -> answer.rows() == rows);
  }
}
