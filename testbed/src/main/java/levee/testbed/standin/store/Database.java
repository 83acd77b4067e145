package levee.testbed.standin.store;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import levee.protocol.schema.TableSchema;
import levee.protocol.wire.RiakError;

/** The tables. Riak has two ways of saying that one is missing, and so there are two lookups. */
public final class Database {
  private final Map<String, Table> tables = new ConcurrentSkipListMap<>();

  public void create(TableSchema schema) {
    if (tables.putIfAbsent(schema.name(), new Table(schema)) != null) {
      throw new Rejection(
          RiakError.CREATE_FAILED, "Failed to create table " + schema.name() + ": already_active");
    }
  }

  public List<String> names() {
    return List.copyOf(tables.keySet());
  }

  /** For SELECT, EXPLAIN, INSERT and DELETE. */
  public Table queried(String name) {
    return find(name, RiakError.TABLE_INACTIVE, name + " is not an active table");
  }

  /** For DESCRIBE, and for requests that are not SQL. */
  public Table named(String name) {
    return find(
        name, RiakError.GENERAL, "Message decoding error: \"Table " + name + " is not active.\"");
  }

  private Table find(String name, int code, String complaint) {
    Table table = tables.get(name);
    if (table == null) {
      throw new Rejection(code, complaint);
    }
    return table;
  }
}
