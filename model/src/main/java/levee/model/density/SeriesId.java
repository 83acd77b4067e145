package levee.model.density;

import java.util.Arrays;

/** A series' table, and the bytes of its key, which the caller chooses and must not change. */
final class SeriesId {
  final TableDensity table;
  final byte[] key;
  private final int hash;

  SeriesId(TableDensity table, byte[] key) {
    this.table = table;
    this.key = key;
    // FNV-1a: Arrays.hashCode collides heavily on numbered names and on integers.
    int mixed = table.name().hashCode();
    for (byte b : key) {
      mixed = (mixed ^ b) * 0x01000193;
    }
    hash = mixed;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SeriesId id && table.equals(id.table) && Arrays.equals(key, id.key);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
