package levee.proxy.query;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import levee.protocol.sql.StatementForm;
import levee.proxy.config.HostPort;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/**
 * Who asked what, and what is known of it.
 *
 * @param sql null unless the request is a statement. The console shows it, and the log never does
 * @param size null until a SELECT has been sized
 * @param node where it last went, or would have gone first
 */
public record Origin(
    InetAddress client,
    @Nullable ByteString sql,
    @Nullable StatementForm form,
    @Nullable Size size,
    @Nullable HostPort node) {
  private static final int MAX_SQL_BYTES = 1000;
  private static final int MAX_NAME = 200;

  public Origin(InetAddress client, @Nullable ByteString sql) {
    this(client, sql, null, null, null);
  }

  static boolean isLong(ByteString sql) {
    return sql.size() > MAX_SQL_BYTES;
  }

  /** The statement as far as it is kept. */
  static String shortened(ByteString sql) {
    return isLong(sql)
        ? sql.substring(0, MAX_SQL_BYTES).toStringUtf8() + "..."
        : sql.toStringUtf8();
  }

  /** A client can name a table that does not exist, at any length. */
  static @Nullable String shortened(@Nullable String table) {
    return table == null || table.length() <= MAX_NAME ? table : table.substring(0, MAX_NAME);
  }
}
