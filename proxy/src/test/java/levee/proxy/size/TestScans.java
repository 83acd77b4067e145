package levee.proxy.size;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;

/** Tables and scans, from SQL. */
public final class TestScans {
  private TestScans() {}

  /** A table of eight columns. The fixture {@code format-1.state} holds its definition. */
  public static String readings(int quantumDays) {
    return "CREATE TABLE t (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,"
        + " b DOUBLE, c DOUBLE, d DOUBLE, ok BOOLEAN, note VARCHAR,"
        + (" PRIMARY KEY ((station, QUANTUM(time, " + quantumDays + ", 'd')), station, time))");
  }

  public static TableSchema schema(String ddl) {
    return ((Statement.CreateTable) parse(RiakVersion.TS_1_5, ddl)).schema();
  }

  public static Scan scan(String ddl, String sql) {
    return scan(RiakVersion.TS_1_5, ddl, sql);
  }

  public static Scan scan(RiakVersion version, String ddl, String sql) {
    try {
      return ScanReader.read(
          (Statement.Select) parse(version, sql), schema(ddl), ZoneOffset.UTC, null);
    } catch (SqlException e) {
      throw new AssertionError(sql, e);
    }
  }

  /** All rows of the station 's' of a table t, in a range. */
  public static Scan over(String ddl, TimeRange range) {
    return scan(ddl, "SELECT * FROM t WHERE station = 's' AND time > 1 AND time < 9").over(range);
  }

  private static Statement parse(RiakVersion version, String sql) {
    try {
      return SqlParser.parse(version, ByteString.copyFromUtf8(sql));
    } catch (SqlException e) {
      throw new AssertionError(sql, e);
    }
  }
}
