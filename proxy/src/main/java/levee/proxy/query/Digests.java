package levee.proxy.query;

import java.net.InetAddress;
import java.util.List;
import java.util.function.Consumer;
import levee.protocol.sql.StatementForm;
import org.jspecify.annotations.Nullable;

/** What statements have cost since the start, by form, by table and by client. Thread-safe. */
public final class Digests {
  public enum By {
    FORM,
    TABLE,
    CLIENT
  }

  /** One entry, as the API gives it. Only a form's has a form and a table. */
  public record Digest(
      String id,
      @Nullable String form,
      @Nullable String table,
      long calls,
      long refusals,
      long wouldRefuse,
      long rows,
      long bytes,
      long maxBytes,
      double timeMs,
      double maxTimeMs) {}

  private final Tallies<StatementForm> forms = new Tallies<>();
  private final Tallies<String> tables = new Tallies<>();
  private final Tallies<InetAddress> clients = new Tallies<>();

  /** A statement has ended, in any way. */
  void onCall(Origin origin, @Nullable String table, long rows, long bytes, long nanos) {
    update(origin, table, tally -> tally.addCall(rows, bytes, nanos));
  }

  void onRefusal(Origin origin, @Nullable String table, boolean observed) {
    update(origin, table, tally -> tally.addRefusal(observed));
  }

  private void update(Origin origin, @Nullable String table, Consumer<Tally> change) {
    change.accept(clients.of(origin.client()));
    String name = Origin.shortened(table);
    if (name != null) {
      change.accept(tables.of(name));
    }
    if (origin.form() != null) {
      change.accept(forms.of(origin.form()).about(name));
    }
  }

  /** The highest first. */
  public List<Digest> list(By by, Tally.Measure sort) {
    return switch (by) {
      case FORM -> forms.ranked(sort, (form, tally) -> tally.digest(form.id(), form.text()));
      case TABLE -> tables.ranked(sort, (table, tally) -> tally.digest(table, null));
      case CLIENT ->
          clients.ranked(sort, (client, tally) -> tally.digest(client.getHostAddress(), null));
    };
  }
}
