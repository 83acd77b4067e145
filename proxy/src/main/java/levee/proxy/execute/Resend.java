package levee.proxy.execute;

import levee.protocol.sql.Statement;
import levee.protocol.wire.Request;
import org.jspecify.annotations.Nullable;

/** Whether a request may be sent again when nobody knows if the first try ran. */
public enum Resend {
  /** It reads, or writes the same keys and values again. */
  SAFE,
  /** Safe, and "not found" then means that the first try worked. */
  DELETE,
  /** Safe, and finding the same table then means that the first try worked. */
  CREATE,
  /** A second run would count twice, make a sibling, or do nobody knows what. */
  NEVER;

  public static Resend of(Request request) {
    if (request instanceof Request.Malformed) {
      return NEVER;
    }
    return switch (request.code()) {
      // Ping, client id (get and set) and server info.
      case 1, 3, 5, 7 -> SAFE;
      // Reads of objects, counters, data types, properties, preflists and search.
      case 9, 52, 80, 19, 31, 33, 27, 54, 58 -> SAFE;
      // Lists, indexes, folds and coverage.
      case 15, 17, 98, 25, 40, 70, 100 -> SAFE;
      // TS puts and gets, in protobuf and in TTB. Deleting a missing object succeeds.
      case 92, 96, 104, 13 -> SAFE;
      case 94 -> DELETE;
      // KV puts, counter and data type updates, MapReduce, changes of settings, unknown codes.
      default -> NEVER;
    };
  }

  /** For SQL. A DELETE statement succeeds on a missing row, and so is simply safe. */
  public static Resend of(@Nullable Statement statement) {
    if (statement == null || statement instanceof Statement.Other) {
      return NEVER;
    }
    return statement instanceof Statement.CreateTable ? CREATE : SAFE;
  }
}
