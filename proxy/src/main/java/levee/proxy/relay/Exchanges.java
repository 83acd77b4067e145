package levee.proxy.relay;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import levee.protocol.wire.Request;
import levee.protocol.wire.RequestReader;
import levee.proxy.guard.GuardSettings;
import levee.proxy.metrics.Metrics;
import levee.proxy.verdict.Outcome;
import levee.proxy.verdict.Refusal;

/** Reads what each frame asks for, and chooses the exchange that deals with it. */
public final class Exchanges {
  private final RequestReader reader;
  private final SqlHandlers sql;
  private final RelayMetrics metrics;
  private final Map<ScanKind, ScanGate> gates = new EnumMap<>(ScanKind.class);
  private final boolean observing;

  public Exchanges(
      Limits limits, ScanCaps caps, GuardSettings settings, SqlHandlers sql, Metrics metrics) {
    this.reader = new RequestReader(limits.inflatedBytes());
    this.sql = sql;
    this.metrics = new RelayMetrics(metrics);
    this.observing = settings.observing();
    for (ScanKind kind : ScanKind.values()) {
      gates.put(kind, new ScanGate(kind, caps.of(kind), settings.maxWait()));
    }
  }

  Exchange open(Client client, Inbound.Frame frame) {
    Request request = reader.read(frame.bytes());
    metrics.onRequest(request);
    if (request instanceof Request.Query query) {
      return new QueryExchange(client, frame, query, metrics, sql);
    } else if (request instanceof Request.Put || request instanceof Request.Delete) {
      return new WriteExchange(client, frame, request, metrics, sql.changes());
    } else if (request instanceof Request.Other other && other.unpricedScan()) {
      ScanGate gate = Objects.requireNonNull(gates.get(ScanKind.of(other.code())));
      return new ScanExchange(client, frame, request, metrics, gate, observing);
    } else if (request instanceof Request.Malformed malformed) {
      Refusal refusal = Refusal.of(Outcome.HARMFUL, malformed.error());
      if (!observing) {
        return new RefusedExchange(client, frame, request, refusal);
      }
      client.noteWouldRefuse(refusal);
    }
    return new PlainExchange(client, frame, request, metrics);
  }
}
