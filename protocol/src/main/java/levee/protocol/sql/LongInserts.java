package levee.protocol.sql;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/** Reads the rows of an INSERT that is too long to parse whole, a few at a time. */
public final class LongInserts {
  private static final int BATCH_ROWS = 512;

  private LongInserts() {}

  /**
   * Gives the rows as {@link WriteReader#rows} does. It is for a statement that a node has run,
   * since a fault is met only after the rows before it.
   */
  public static void forEachBatch(
      RiakVersion version,
      ByteString sql,
      TableSchema schema,
      ZoneOffset defaultZone,
      Consumer<List<List<Value>>> taker)
      throws SqlException {
    byte[] text =
        version == RiakVersion.TS_1_5 ? sql.toByteArray() : Nfc.normalize(sql.toByteArray());
    if (text == null) {
      throw SqlParser.tooManyMarks();
    }
    var tokens =
        new TokenCursor(version, new Lexer(version, text), SqlLimits.DEFAULT, new FormWriter());
    tokens.expect(Token.INSERT);
    tokens.expect(Token.INTO);
    String table = SqlParser.table(tokens);
    List<String> columns = SqlParser.columnsBeforeValues(tokens);
    boolean more = true;
    while (more) {
      List<List<Expr>> batch = new ArrayList<>();
      while (more && batch.size() < BATCH_ROWS) {
        tokens.open();
        batch.add(SqlParser.row(tokens, false));
        tokens.close();
        more = tokens.accept(Token.COMMA);
      }
      taker.accept(
          WriteReader.rows(
              new Statement.Insert(version, table, columns, batch), schema, defaultZone));
    }
    tokens.end();
  }
}
