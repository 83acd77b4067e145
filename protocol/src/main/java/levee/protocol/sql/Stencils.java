package levee.protocol.sql;

import com.google.protobuf.ByteString;
import java.util.concurrent.atomic.AtomicReferenceArray;
import levee.protocol.schema.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * Applications send a few SELECTs over and over, with other series and bounds. This reads such a
 * statement by comparing it with an earlier one, and so skips the parser. Thread-safe.
 */
public final class Stencils {
  private static final int SLOT_BITS = 10;
  private static final int MAX_SQL_BYTES = 1024;

  /** A form that has no stencil is kept too, so that it is not tried again for each query. */
  private record Form(int outline, TableSchema schema, @Nullable Stencil stencil) {}

  private final AtomicReferenceArray<@Nullable Form> forms =
      new AtomicReferenceArray<>(1 << SLOT_BITS);
  private final int maxBytes;

  /** Holds none yet. */
  public Stencils(SqlLimits limits) {
    maxBytes = Math.min(MAX_SQL_BYTES, limits.maxBytes());
  }

  /**
   * What {@link ScanReader#read} would give, or null if the statement has to be parsed. The caller
   * must check that the scan's schema is still the table's.
   */
  public @Nullable Scan read(ByteString sql) {
    Form form = sql.size() > maxBytes ? null : forms.get(slot(outline(sql)));
    return form == null || form.stencil() == null ? null : form.stencil().fill(sql);
  }

  /** Takes a statement, and the scan that it was read as without a cover context. */
  public void learn(ByteString sql, Scan scan) {
    if (sql.size() <= maxBytes) {
      int outline = outline(sql);
      Form known = forms.get(slot(outline));
      if (known == null || known.outline() != outline || !known.schema().equals(scan.schema())) {
        forms.set(slot(outline), new Form(outline, scan.schema(), Stencil.cut(sql, scan)));
      }
    }
  }

  /** A hash of the text without its strings and numbers. It only says which stencil to try. */
  private static int outline(ByteString sql) {
    int hash = 0;
    boolean quoted = false;
    byte last = 0;
    for (int i = 0; i < sql.size(); i++) {
      byte next = sql.byteAt(i);
      quoted ^= next == '\'';
      boolean number = Stencil.isDigit(next) && (last == ' ' || (last >= '<' && last <= '>'));
      if (!quoted && !number) {
        hash = 31 * hash + next;
        last = next;
      }
    }
    return hash;
  }

  private static int slot(int outline) {
    return (outline * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
  }
}
