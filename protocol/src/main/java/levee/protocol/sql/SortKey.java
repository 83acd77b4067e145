package levee.protocol.sql;

/**
 * An entry of ORDER BY.
 *
 * @param nullsFirst what the statement asks for: by default, true under DESC. Under DESC Riak does
 *     the opposite, so NULL comes first exactly when this differs from {@code descending}
 */
public record SortKey(String column, boolean descending, boolean nullsFirst) {}
