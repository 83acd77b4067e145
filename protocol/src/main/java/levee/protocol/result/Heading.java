package levee.protocol.result;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.TermWriter;

/** A result's columns as Riak sent them. Names stay bytes: one can quote a literal of any bytes. */
public record Heading(List<ByteString> names, List<ColumnType> types) {
  static final Heading NONE = new Heading(List.of(), List.of());

  /** The types in the order of their protobuf numbers. */
  private static final List<ColumnType> BY_NUMBER =
      List.of(
          ColumnType.VARCHAR,
          ColumnType.SINT64,
          ColumnType.DOUBLE,
          ColumnType.TIMESTAMP,
          ColumnType.BOOLEAN,
          ColumnType.BLOB);

  public static Heading of(List<Column> columns) {
    return new Heading(
        columns.stream().map(column -> ByteString.copyFromUtf8(column.name())).toList(),
        columns.stream().map(Column::type).toList());
  }

  List<Column> columns() {
    return IntStream.range(0, names.size())
        .mapToObj(i -> new Column(names.get(i).toStringUtf8(), types.get(i)))
        .toList();
  }

  /** Reads a list of names and a list of types. */
  static Heading read(TermReader terms) {
    List<ByteString> names = new ArrayList<>();
    for (int count = terms.list(); count > 0; count = terms.list()) {
      for (int i = 0; i < count; i++) {
        names.add(terms.binary());
      }
    }
    List<ColumnType> types = new ArrayList<>();
    for (int count = terms.list(); count > 0; count = terms.list()) {
      for (int i = 0; i < count; i++) {
        types.add(type(terms));
      }
    }
    if (types.size() != names.size()) {
      throw new TermException("a result has not as many types as names");
    }
    return new Heading(names, types);
  }

  private static ColumnType type(TermReader terms) {
    for (ColumnType type : BY_NUMBER) {
      if (terms.takeAtom(atom(type))) {
        return type;
      }
    }
    throw new TermException("a result has a column of unknown type");
  }

  void write(TermWriter terms) {
    terms.list(names.size());
    names.forEach(terms::binary);
    terms.nil().list(types.size());
    types.forEach(type -> terms.atom(atom(type)));
    terms.nil();
  }

  private static String atom(ColumnType type) {
    return type.name().toLowerCase(Locale.ROOT);
  }

  static Heading fromProtobuf(List<Riak.TsColumn> columns) {
    return new Heading(
        columns.stream().map(Riak.TsColumn::getName).toList(),
        columns.stream().map(column -> BY_NUMBER.get(column.getType().getNumber())).toList());
  }

  /** A reply with these columns and no rows yet. */
  Riak.TsRowsResp.Builder toProtobuf() {
    Riak.TsRowsResp.Builder reply = Riak.TsRowsResp.newBuilder();
    for (int i = 0; i < names.size(); i++) {
      Riak.TsColumnType type = Riak.TsColumnType.forNumber(BY_NUMBER.indexOf(types.get(i)));
      reply.addColumns(Riak.TsColumn.newBuilder().setName(names.get(i)).setType(type));
    }
    return reply;
  }
}
