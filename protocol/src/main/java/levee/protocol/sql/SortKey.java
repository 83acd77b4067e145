package levee.protocol.sql;

/** An entry of ORDER BY. Unless the statement says otherwise, NULL sorts as the largest value. */
public record SortKey(String column, boolean descending, boolean nullsFirst) {}
