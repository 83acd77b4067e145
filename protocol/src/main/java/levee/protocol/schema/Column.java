package levee.protocol.schema;

/** A column of a table or of a result. Names are case-sensitive. */
public record Column(String name, ColumnType type) {}
