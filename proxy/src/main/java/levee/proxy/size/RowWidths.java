package levee.proxy.size;

import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;

/**
 * Widths of rows, in value bytes: 8 for a number, 1 for a boolean, its length for text, 0 for NULL.
 */
final class RowWidths {
  /** Up to this width, a row costs a node little more than any other with as many columns. */
  static final int NARROW_BYTES = 256;

  /** Riak TS refuses to store a larger row, unless it is told otherwise. */
  private static final int LARGEST_BYTES = 512_000;

  /** The width of text in a series of which no row has been seen. */
  private static final int UNSEEN_TEXT_BYTES = 16;

  private static final int SHORT_TEXT_BYTES = 8;

  private RowWidths() {}

  static int valueBytes(List<Value> row) {
    int total = 0;
    for (Value value : row) {
      if (value instanceof Value.Bytes bytes) {
        total += bytes.value().size();
      } else if (value instanceof Value.Bool) {
        total += 1;
      } else if (!(value instanceof Value.Null)) {
        total += Long.BYTES;
      }
    }
    return total;
  }

  /**
   * Whether the series' key leaves some text or blob column open, so that rows may be of any width.
   */
  static boolean hasFreeText(TableSchema schema) {
    for (Column column : schema.columns()) {
      if (isText(column) && !schema.seriesColumns().contains(column)) {
        return true;
      }
    }
    return false;
  }

  /** A full row of the scan's series, if its text is short. */
  static double unseen(Scan scan) {
    TableSchema schema = scan.schema();
    return valueBytes(scan.series())
        + width(schema.columns(), UNSEEN_TEXT_BYTES)
        - width(schema.seriesColumns(), UNSEEN_TEXT_BYTES);
  }

  static double largest(Scan scan) {
    return hasFreeText(scan.schema()) ? LARGEST_BYTES : unseen(scan);
  }

  /** Of a reply's rows, given that of the stored ones. Any one text column may be the wide one. */
  static double returned(Scan scan, double rowBytes) {
    List<Column> table = scan.schema().columns();
    List<Column> returned = scan.shape().columns();
    if (returned.equals(table)) {
      return rowBytes;
    }
    double textBytes = Math.max(SHORT_TEXT_BYTES, rowBytes - width(table, 0));
    return Math.min(width(returned, textBytes), rowBytes * returned.size());
  }

  /**
   * The mean width of a reply's rows, from its size alone. Below the size of full rows with empty
   * text some cells must be NULL, and above it the rest must be text.
   */
  static double ofReply(Scan scan, Encoding encoding, ReplySummary reply) {
    List<Column> columns = scan.shape().columns();
    double headingBytes = 32;
    double fullWire = 2;
    double nullWire = 2;
    double fullValue = 0;
    double requiredValue = 0;
    for (Column column : columns) {
      int place = scan.schema().seriesColumns().indexOf(column);
      int text =
          place >= 0 && isText(column) ? valueBytes(scan.series().subList(place, place + 1)) : 0;
      double value = width(List.of(column), text);
      double wire = wireBytes(column.type(), encoding, scan.version()) + text;
      boolean nullable = scan.schema().nullable().contains(column.name());
      headingBytes += column.name().length() + (encoding == Encoding.TTB ? 15 : 6);
      fullWire += wire;
      fullValue += value;
      nullWire += nullable ? 1 : wire;
      requiredValue += nullable ? 0 : value;
    }
    double wire =
        Math.max(nullWire, ((double) reply.bytes() - headingBytes) / (double) reply.rows());
    return wire >= fullWire
        ? fullValue + wire - fullWire
        : requiredValue + (fullValue - requiredValue) * (wire - nullWire) / (fullWire - nullWire);
  }

  /** What a cell takes beside its text. Riak TS 1.5 writes a double in TTB as 32 bytes of text. */
  private static int wireBytes(ColumnType type, Encoding encoding, RiakVersion version) {
    boolean ttb = encoding == Encoding.TTB;
    return switch (type) {
      case VARCHAR, BLOB -> ttb ? 5 : 4;
      case BOOLEAN -> ttb ? 7 : 4;
      case SINT64 -> ttb ? 2 : 4;
      case TIMESTAMP -> 9;
      case DOUBLE -> !ttb ? 11 : version == RiakVersion.TS_1_5 ? 32 : 9;
    };
  }

  private static boolean isText(Column column) {
    return column.type() == ColumnType.VARCHAR || column.type() == ColumnType.BLOB;
  }

  private static double width(List<Column> columns, double textBytes) {
    double total = 0;
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      total += isText(column) ? textBytes : column.type() == ColumnType.BOOLEAN ? 1 : Long.BYTES;
    }
    return total;
  }
}
