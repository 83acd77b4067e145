package levee.protocol.sql;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/** A parsed statement, not yet checked against its table. */
public sealed interface Statement {
  /**
   * Whether it holds a string with a time of day and no zone, so that the cluster's zone counts.
   */
  default boolean usesDefaultZone() {
    return false;
  }

  /** Whether Riak cannot write the answer in protobuf, and drops the connection. TTB is safe. */
  default boolean crashesProtobuf() {
    return false;
  }

  /**
   * The only statement that scans rows: see {@link ScanReader#read}.
   *
   * @param version as which it was read. Only a node of that version may run it
   * @param where in the order into which Riak's parser puts it
   * @param limit clamped to 64 bits, like the offset. With 0 no rows come back, nor with less from
   *     Riak TS 1.5.2
   */
  record Select(
      RiakVersion version,
      String table,
      List<Expr> columns,
      @Nullable Condition where,
      List<Expr> groupBy,
      List<SortKey> orderBy,
      OptionalLong limit,
      long offset)
      implements Statement {
    Select withColumns(List<Expr> others) {
      return new Select(version, table, others, where, groupBy, orderBy, limit, offset);
    }

    @Override
    public boolean usesDefaultZone() {
      return where != null && DateStrings.usesDefaultZone(version, where);
    }

    @Override
    public boolean crashesProtobuf() {
      // Riak TS 3.0 writes such an integer as a varint that is too long, and carries on.
      for (int i = 0; version == RiakVersion.TS_1_5 && i < columns.size(); i++) {
        if (WorkerCrashCheck.yieldsWideInteger(columns.get(i))) {
          return true;
        }
      }
      return false;
    }
  }

  /** Scans nothing, but can crash its connection: see {@link ScanReader#check}. */
  record Explain(Select select) implements Statement {
    @Override
    public boolean usesDefaultZone() {
      return select.usesDefaultZone();
    }
  }

  /**
   * See {@link WriteReader#rows}.
   *
   * @param columns empty if the statement names none
   * @param rows literals, or the bare names that Riak parses and then rejects. Empty if the
   *     statement is one for {@link LongInserts}
   */
  record Insert(RiakVersion version, String table, List<String> columns, List<List<Expr>> rows)
      implements Statement {
    @Override
    public boolean usesDefaultZone() {
      return rows.isEmpty()
          || rows.stream()
              .flatMap(List::stream)
              .anyMatch(
                  cell ->
                      cell instanceof Expr.Literal literal
                          && DateStrings.usesDefaultZone(version, literal.value()));
    }
  }

  /** See {@link WriteReader#key}. */
  record Delete(RiakVersion version, String table, Condition where) implements Statement {
    @Override
    public boolean usesDefaultZone() {
      return DateStrings.usesDefaultZone(version, where);
    }
  }

  /** A table's definition, with the properties of its WITH clause. */
  record CreateTable(TableSchema schema, Map<String, Value> properties) implements Statement {
    public String table() {
      return schema.name();
    }
  }

  /** Changes a table's properties. Its columns and keys never change. */
  record AlterTable(String table, Map<String, Value> properties) implements Statement {}

  record Describe(String table) implements Statement {}

  record ShowTables() implements Statement {}

  record ShowCreateTable(String table) implements Statement {
    @Override
    public boolean crashesProtobuf() {
      return true;
    }
  }

  /**
   * Text that does not parse and does not start with SELECT. It cannot scan, so it is safe to leave
   * the last word to Riak, which is expected to answer with this code.
   */
  record Other(int riakCode, String reason) implements Statement {}
}
