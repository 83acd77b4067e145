package levee.protocol.result;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.TermWriter;

/** A result's columns in each encoding. In TTB they are a list of names and a list of types. */
final class Columns {
  /** The types in the order of their protobuf numbers. */
  private static final List<ColumnType> BY_NUMBER =
      List.of(
          ColumnType.VARCHAR,
          ColumnType.SINT64,
          ColumnType.DOUBLE,
          ColumnType.TIMESTAMP,
          ColumnType.BOOLEAN,
          ColumnType.BLOB);

  private Columns() {}

  static List<Column> read(TermReader terms) {
    List<String> names = new ArrayList<>();
    for (int count = terms.list(); count > 0; count = terms.list()) {
      for (int i = 0; i < count; i++) {
        names.add(terms.binary().toStringUtf8());
      }
    }
    if (terms.list() != names.size()) {
      throw new TermException("a result has not as many types as names");
    }
    List<Column> columns = new ArrayList<>();
    for (String name : names) {
      columns.add(new Column(name, type(terms)));
    }
    if (!columns.isEmpty()) {
      terms.skip();
    }
    return List.copyOf(columns);
  }

  private static ColumnType type(TermReader terms) {
    for (ColumnType type : ColumnType.values()) {
      if (terms.takeAtom(atom(type))) {
        return type;
      }
    }
    throw new TermException("a result has a column of unknown type");
  }

  static void write(TermWriter terms, List<Column> columns) {
    terms.list(columns.size());
    columns.forEach(column -> terms.binary(ByteString.copyFromUtf8(column.name())));
    terms.nil().list(columns.size());
    columns.forEach(column -> terms.atom(atom(column.type())));
    terms.nil();
  }

  private static String atom(ColumnType type) {
    return type.name().toLowerCase(Locale.ROOT);
  }

  static Column fromProtobuf(Riak.TsColumn column) {
    return new Column(column.getName().toStringUtf8(), BY_NUMBER.get(column.getType().getNumber()));
  }

  static Riak.TsColumn toProtobuf(Column column) {
    return Riak.TsColumn.newBuilder()
        .setName(ByteString.copyFromUtf8(column.name()))
        .setType(Riak.TsColumnType.forNumber(BY_NUMBER.indexOf(column.type())))
        .build();
  }
}
