package levee.protocol.sql;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import levee.protocol.schema.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * Applications send a few SELECTs over and over, with other series and bounds. This reads such a
 * statement by comparing it with an earlier one, and so skips the parser. Thread-safe.
 */
public final class Stencils {
  private static final int SLOT_BITS = 8;
  private static final int FORMS_IN_A_SLOT = 6;
  private static final int MAX_SQL_BYTES = 1024;

  /** A form that has no stencil is kept too, so that it is not cut again for each query. */
  private record Form(int outline, TableSchema schema, @Nullable Stencil stencil) {}

  /** Forms by how they start, the latest first. */
  private final AtomicReferenceArray<List<Form>> slots = new AtomicReferenceArray<>(1 << SLOT_BITS);

  private final int maxBytes;

  /** Holds none yet. */
  public Stencils(SqlLimits limits) {
    maxBytes = Math.min(MAX_SQL_BYTES, limits.maxBytes());
    for (int i = 0; i < slots.length(); i++) {
      slots.set(i, List.of());
    }
  }

  /**
   * What {@link ScanReader#read} would give, or null if the statement has to be parsed. The caller
   * must check that the scan's schema is still the table's.
   */
  public @Nullable Scan read(ByteString sql) {
    List<Form> forms = sql.size() > maxBytes ? List.of() : slots.get(slot(sql));
    Scan scan = null;
    for (int i = 0; scan == null && i < forms.size(); i++) {
      Stencil stencil = forms.get(i).stencil();
      scan = stencil == null ? null : stencil.fill(sql);
    }
    return scan;
  }

  /** Takes a statement, and the scan that it was read as without a cover context. */
  public void learn(ByteString sql, Scan scan) {
    if (sql.size() > maxBytes) {
      return;
    }
    int slot = slot(sql);
    int outline = outline(sql);
    List<Form> known = slots.get(slot);
    for (Form form : known) {
      if (form.outline() == outline && form.schema().equals(scan.schema())) {
        return;
      }
    }
    // A lost race loses a form, which its next query brings again.
    Stream<Form> others = known.stream().filter(form -> form.outline() != outline);
    Form latest = new Form(outline, scan.schema(), Stencil.cut(sql, scan));
    slots.set(slot, Stream.concat(Stream.of(latest), others).limit(FORMS_IN_A_SLOT).toList());
  }

  /** From the text before the first comparison, which holds no value that a stencil leaves open. */
  private static int slot(ByteString sql) {
    int hash = 0;
    for (int i = 0; i < sql.size() && !isOperator(sql.byteAt(i)); i++) {
      hash = 31 * hash + sql.byteAt(i);
    }
    return (hash * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
  }

  /** A hash of the text without its strings and numbers. */
  private static int outline(ByteString sql) {
    int hash = 0;
    boolean quoted = false;
    byte last = 0;
    for (int i = 0; i < sql.size(); i++) {
      byte next = sql.byteAt(i);
      quoted ^= next == '\'';
      boolean number = Stencil.isDigit(next) && (last == ' ' || isOperator(last));
      if (!quoted && !number) {
        hash = 31 * hash + next;
        last = next;
      }
    }
    return hash;
  }

  private static boolean isOperator(byte character) {
    return character >= '<' && character <= '>';
  }
}
