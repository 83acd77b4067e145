package levee.protocol.schema;

/** A column of the local key, which orders the rows of a partition and identifies each. */
public record KeyColumn(Column column, Order order) {
  /** DEFAULT is ascending too, but DESCRIBE tells the two apart. */
  public enum Order {
    DEFAULT,
    ASC,
    DESC
  }

  public boolean descending() {
    return order == Order.DESC;
  }
}
