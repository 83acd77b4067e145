package levee.protocol.merge;

import java.util.List;
import levee.protocol.ttb.Term;

/** An estimate of the heap that one merge holds, and its bound. */
final class MergeMemory {
  /** A row's list and its entry in a map or heap. */
  private static final int ROW_BYTES = 128;

  private static final int CELL_BYTES = 32;
  private static final int TEXT_HEADER_BYTES = 48;

  private final long maxBytes;
  private final String what;
  private long heldBytes;

  MergeMemory(long maxBytes, String what) {
    this.maxBytes = maxBytes;
    this.what = what;
  }

  void hold(List<Term> row) {
    hold(bytes(row));
  }

  void hold(long bytes) {
    heldBytes += bytes;
    if (heldBytes > maxBytes) {
      throw new MergeException(
          MergeException.Kind.TOO_LARGE,
          "the " + what + " of this query need more than slicing.merge_memory");
    }
  }

  void drop(List<Term> row) {
    heldBytes -= bytes(row);
  }

  private static long bytes(List<Term> row) {
    long bytes = ROW_BYTES + (long) CELL_BYTES * row.size();
    for (Term cell : row) {
      bytes += cell instanceof Term.Binary text ? TEXT_HEADER_BYTES + text.value().size() : 0;
      bytes += cell instanceof Term.Tuple parts ? bytes(parts.items()) : 0;
    }
    return bytes;
  }
}
