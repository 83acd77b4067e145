package levee.proxy.plan;

import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;

/**
 * An error that Levee gives in place of a node's reply.
 *
 * @param text holds no SQL and no names
 * @param table for the log, never for the client
 * @param figures those in the text, if it has any
 */
public record Refusal(
    RefusalReason reason,
    int riakCode,
    String text,
    @Nullable String table,
    @Nullable Figures figures) {
  /** The memory that a refusal rests on. What is unknown is null. */
  public record Figures(@Nullable Long predictedBytes, @Nullable Long availableBytes) {}

  private static final String PREFIX = "levee: ";

  /** With the prefix and the id, a message stays under 500 characters. */
  private static final int MAX_TEXT = 470;

  public Refusal {
    // The PHP client takes an error that holds one of these for a success.
    text =
        text.replace("timeout", "time-out")
            .replace("notfound", "not found")
            .replace("Query unsuccessful", "Query failed");
    text = text.startsWith(PREFIX) ? text.substring(PREFIX.length()) : text;
    text = text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT - 3) + "..." : text;
  }

  public static Refusal of(RefusalReason reason, String text) {
    return new Refusal(reason, reason.riakCode(), text, null, null);
  }

  public static Refusal of(RefusalReason reason, RiakError error) {
    return new Refusal(reason, error.code(), error.message(), null, null);
  }

  /** With one more sentence. */
  public Refusal adding(String sentence) {
    return new Refusal(reason, riakCode, text + " " + sentence, table, figures);
  }

  public Refusal about(String table) {
    return new Refusal(reason, riakCode, text, table, figures);
  }

  Refusal with(Figures figures) {
    return new Refusal(reason, riakCode, text, table, figures);
  }

  /** What the client is told. A missing table gets Riak's own words, which programs look for. */
  public RiakError toError(String id) {
    return new RiakError(
        riakCode,
        reason == RefusalReason.NO_TABLE
            ? table + " is not an active table"
            : PREFIX + text + " [id " + id + "]");
  }
}
